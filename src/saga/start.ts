import { randomUUID } from 'node:crypto';
import { stringify } from 'safe-stable-stringify';
import type { Plan } from './definition/plan.ts';
import { loadSaga, saveSaga } from './documents.ts';
import { startRun } from './drivers/driver.ts';
import { leaveToSweep } from './intervene.ts';
import { limits } from './limits.ts';
import { acceptJson, Problem } from './problem.ts';
import type { Saga } from './progress/saga.ts';
import { advance } from './progress/transitions.ts';
import type { Runtime } from './runtime.ts';
import { beginTrace } from './telemetry.ts';
import { digest } from './text.ts';

/**
 * Starts a saga, or returns the one that this id started before. The engine would run an id twice, so whoever creates
 * the document starts the run. If they die first, the sweep does.
 */
export async function startSaga(
  runtime: Runtime,
  name: string,
  posted: unknown,
  id: string = randomUUID(),
): Promise<Saga> {
  const { plan, input: schema } = runtime.catalog.get(name);
  const input = await acceptJson(schema, posted, 'The input', limits.bodyBytes);
  const fresh = newSaga(plan, { id, input, fingerprint: digest(stringify(posted) ?? '') }, runtime.now());

  const created = await saveSaga(runtime, fresh, undefined, runtime.now() + runtime.patienceMs);
  const saga = created ? fresh : (await loadSaga(runtime, id))?.value;
  if (!saga) throw new Problem('unavailable', `The saga ${id} exists but can't be read yet. Try again.`);
  if (saga.starter === fresh.starter) {
    await leaveToSweep(runtime, saga, startRun(runtime, fresh));
  } else if (saga.plan.name !== plan.name) {
    throw new Problem('key-reused', `The Idempotency-Key ${id} has started the saga "${saga.plan.name}" already.`);
  } else if (saga.fingerprint !== fresh.fingerprint) {
    throw new Problem('key-reused', `The Idempotency-Key ${id} has been used with another input.`);
  }
  return saga;
}

function newSaga(plan: Plan, request: Pick<Saga, 'id' | 'input' | 'fingerprint'>, at: number): Saga {
  const saga: Saga = {
    ...request,
    plan,
    starter: randomUUID(),
    startedAt: at,
    trace: beginTrace(plan.name, request.id),
    run: 1,
    revision: 0,
    resultBytes: 0,
    steps: plan.steps.map(() => ({ run: 'pending', attempts: { run: 0, compensate: 0 } })),
    timeline: [{ at, event: 'started' }],
  };
  advance(saga, at);
  return saga;
}
