import { isDeepStrictEqual } from 'node:util';
import type { Stored } from '../store/store.ts';
import { kindOf } from './definition/plan.ts';
import { loadSaga, sagaWatchers } from './documents.ts';
import { intervene } from './intervene.ts';
import { byteSize } from './json.ts';
import { limits } from './limits.ts';
import { acceptJson, Problem } from './problem.ts';
import { hasEnded, stateOf } from './progress/moves.ts';
import { findStep, type Saga } from './progress/saga.ts';
import type { Runtime } from './runtime.ts';

/** A saga is found by its document, so one whose definition a deploy removed can still be read and cancelled. */
async function requireSaga(runtime: Runtime, name: string, id: string): Promise<Stored<Saga>> {
  const stored = await loadSaga(runtime, id);
  if (stored?.value.plan.name.toLowerCase() === name.toLowerCase()) return stored;
  throw new Problem('not-found', `No saga "${runtime.catalog.get(name).plan.name}" has the id ${id}.`);
}

export function isAtRest(saga: Saga): boolean {
  return hasEnded(saga) || stateOf(saga) === 'needs-review';
}

/** Returns as soon as the saga has ended or needs review, or else after `waitMs`. */
export function readSaga(runtime: Runtime, name: string, id: string, waitMs = 0): Promise<Saga> {
  const read = async (): Promise<Saga> => (await requireSaga(runtime, name, id)).value;
  return sagaWatchers.watch(id, { waitMs, read, isWanted: isAtRest });
}

/** A saga that is turning back already accepts a cancel, and carries on. */
export async function cancelSaga(runtime: Runtime, name: string, id: string): Promise<Saga> {
  const stored = await requireSaga(runtime, name, id);
  const hadEnded = hasEnded(stored.value);
  const saga = await intervene(runtime, stored, () => ({ type: 'cancelled', at: runtime.now() }));
  if (saga.cause && !hadEnded) return saga;
  const reason = hasEnded(saga) ? `it has ended ${stateOf(saga)}` : 'it is past its pivot';
  throw new Problem('conflict', `It is too late to cancel the saga ${id}: ${reason}.`);
}

/** The same event twice is accepted twice and counts once. */
export async function deliverEvent(
  runtime: Runtime,
  name: string,
  id: string,
  step: string,
  posted: unknown,
): Promise<Saga> {
  const stored = await requireSaga(runtime, name, id);
  const planned = findStep(stored.value, step)?.planned;
  const schema = runtime.catalog.codeOf(name, step)?.schema;
  if (!planned || kindOf(planned) !== 'event' || !schema) {
    throw new Problem('not-found', `The saga ${id} has no step "${step}" that waits for an event.`);
  }
  const event = await acceptJson(schema, posted, 'The event', limits.resultBytes);
  const fits = (saga: Saga): boolean => saga.resultBytes + byteSize(event) <= limits.allResultsBytes;
  const saga = await intervene(runtime, stored, (saga) =>
    fits(saga) ? { type: 'event-received', at: runtime.now(), step, event } : undefined,
  );

  const progress = findStep(saga, step)?.progress;
  const received = progress?.early ?? (progress?.run === 'done' ? { event: progress.result } : undefined);
  if (received && isDeepStrictEqual(received.event, event)) return saga;
  if (received) throw new Problem('conflict', `The step "${step}" has had another event already.`);
  if (fits(saga)) throw new Problem('conflict', `It is too late: the saga ${id} no longer waits for "${step}".`);
  throw new Problem('too-large', `The event would take the saga's results over ${limits.allResultsBytes} bytes.`);
}
