import type { Stored } from '../store/store.ts';
import { updateSaga } from './documents.ts';
import { wakeRun } from './drivers/driver.ts';
import { apply } from './progress/apply.ts';
import type { OutsideFact } from './progress/facts.ts';
import { isOver, nextMoves } from './progress/moves.ts';
import type { Saga } from './progress/saga.ts';
import type { Runtime } from './runtime.ts';
import { messageOf } from './text.ts';

/**
 * Tells a saga of a cancel, an event, an answer or a decision. It counts from the moment that it is in the document.
 * The wake-up that follows may be lost, and the sweep repeats it until the run has looked.
 *
 * Returns the saga as it now stands, from which the caller can tell whether it was in time.
 */
export async function intervene(
  runtime: Runtime,
  stored: Stored<Saga>,
  factFor: (saga: Saga) => OutsideFact | undefined,
): Promise<Saga> {
  const saga = await updateSaga(runtime, stored, (saga) => {
    const fact = factFor(saga);
    if (!fact) return false;
    // A run with an attempt due is about to read or write the document anyway.
    const isBusy = nextMoves(saga).some(({ move, dueAt }) => move.type === 'attempt' && dueAt <= fact.at);
    const isWaiting = !isBusy && !isOver(saga);
    if (!apply(saga, fact)) return false;
    if (isWaiting) saga.unseen = true;
    return true;
  });
  await wakeIfUnseen(runtime, saga);
  return saga;
}

export async function wakeIfUnseen(runtime: Runtime, saga: Saga): Promise<void> {
  if (saga.unseen) await leaveToSweep(runtime, saga, wakeRun(runtime, saga));
}

/** Once the document is written the request has succeeded: what fails after that, the sweep mends. */
export async function leaveToSweep(runtime: Runtime, saga: Saga, work: Promise<unknown>): Promise<void> {
  await work.catch((error) => {
    runtime.log.warn(`saga=${saga.plan.name} id=${saga.id} Left to the sweep: ${messageOf(error)}`);
  });
}
