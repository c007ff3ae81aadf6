import { z } from 'zod';
import { trySend } from './messages.ts';
import { ID_PATTERN } from './names.ts';
import type { Saga } from './progress/saga.ts';
import type { Runtime } from './runtime.ts';
import { Cause, lastChangeOf } from './status.ts';
import { digest } from './text.ts';

/** A saga's end, as a CloudEvent in structured mode. It comes at least once, always with the same `id`. */
export const OutcomeEvent = z.object({
  specversion: z.literal('1.0'),
  id: z.string(),
  source: z.string(),
  type: z.enum(['durable-sagas.saga.completed', 'durable-sagas.saga.compensated']),
  subject: z.string(),
  time: z.string(),
  datacontenttype: z.literal('application/json'),
  traceparent: z.string().optional(),
  data: z.object({
    sagaName: z.string(),
    sagaId: z.string().regex(ID_PATTERN),
    state: z.enum(['completed', 'compensated']),
    input: z.unknown().optional(),
    cause: Cause.optional(),
  }),
});
export type OutcomeEvent = z.output<typeof OutcomeEvent>;

/** Says whether the event is on its queue. */
export async function announce(runtime: Runtime, saga: Saga): Promise<boolean> {
  const { id: sagaId, plan, input, cause } = saga;
  if (plan.publishTo === undefined) return false;
  const state = cause ? 'compensated' : 'completed';
  const event: OutcomeEvent = {
    specversion: '1.0',
    id: digest(sagaId, 'outcome'),
    source: `/sagas/${plan.name}`,
    type: `durable-sagas.saga.${state}`,
    subject: sagaId,
    time: new Date(lastChangeOf(saga)).toISOString(),
    datacontenttype: 'application/json',
    traceparent: saga.trace.traceparent,
    data: { sagaName: plan.name, sagaId, state, input, cause },
  };
  return trySend(runtime, plan.publishTo, { id: event.id, body: JSON.stringify(event) });
}
