import { SpanStatusCode } from '@opentelemetry/api';
import type { Handlers } from '../definition/definition.ts';
import { isRefusal, type Refusal } from '../definition/refusal.ts';
import { asJson, Unstorable } from '../json.ts';
import { limits } from '../limits.ts';
import type { AttemptId, Outcome } from '../progress/facts.ts';
import type { StepRuntime } from '../runtime.ts';
import { inSpan } from '../telemetry.ts';
import { messageOf } from '../text.ts';
import { Barrier, storedRefusal } from './barrier.ts';
import type { Call } from './call.ts';
import { TimeLimit } from './time-limit.ts';

/** Stands between the library and a step's code, to inject faults. `proceed` calls the step. */
export type Interceptor = (call: Call, proceed: () => Promise<Outcome>, signal: AbortSignal) => Promise<Outcome>;

/** Calls a step's run or its compensation once. Never throws: whatever happens is an outcome. */
export function attempt(runtime: StepRuntime, call: Call, code: Handlers | undefined): Promise<Outcome> {
  const { sagaName, sagaId, step, action } = call;
  const attributes = { 'saga.name': sagaName, 'saga.id': sagaId, 'saga.step': step, 'saga.attempt': call.attempt };
  return inSpan(`${action} ${step}`, call.trace, attributes, async (span) => {
    const limit = new TimeLimit(call.timeoutMs);
    const proceed = (): Promise<Outcome> => invoke(runtime, call, code, limit).catch(failed);
    const outcome = await limit
      .enforce(() => runtime.intercept?.(call, proceed, limit.signal) ?? proceed())
      .catch(failed);

    span.setAttribute('saga.outcome', outcome.kind);
    const line = `saga=${sagaName} id=${sagaId} step=${step} action=${action} attempt=${call.attempt} outcome=${outcome.kind}`;
    if (outcome.kind === 'done' || outcome.kind === 'refused') runtime.log.info(line);
    else {
      span.setStatus({ code: SpanStatusCode.ERROR });
      runtime.log.warn(line);
    }
    return outcome;
  });
}

async function invoke(
  { store }: StepRuntime,
  call: Call,
  code: Handlers | undefined,
  limit: TimeLimit,
): Promise<Outcome> {
  const { sagaId, action, attempt, input, results, result, cause, idempotencyKey, runIdempotencyKey } = call;
  const handler = code?.[action];
  if (!handler) return gone(call);
  const barrier = new Barrier(store, code.service, call, limit);
  const context = {
    ...{ sagaId, attempt, input, results, idempotencyKey, store, signal: limit.signal, transact: barrier[action] },
    ...(action === 'compensate' && { result, cause, runIdempotencyKey }),
  };
  const returned = await handler(context as never);
  const refusal = isRefusal(returned) ? returned : barrier.refusal;
  if (refusal) return refused(refusal, barrier.mayHaveActed);
  return { kind: 'done', result: action === 'run' ? asJson(returned, 'The result', limits.resultBytes) : undefined };
}

export function failed(error: unknown): Outcome {
  return { kind: 'failed', message: messageOf(error), final: error instanceof Unstorable || undefined };
}

export function refused(refusal: Refusal, partial = false): Outcome {
  return { kind: 'refused', ...storedRefusal(refusal), partial };
}

export function gone({ step, action }: AttemptId): Outcome {
  const what = action === 'run' ? `The step "${step}"` : `The compensation of "${step}"`;
  return { kind: 'gone', message: `${what} is not in the deployed code. Bring it back and retry, or settle it.` };
}
