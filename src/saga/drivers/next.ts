import { LIBRARY_ACTIVITY } from '../names.ts';
import { isOver, mustAnnounce, nextMoves, unfiledSteps } from '../progress/moves.ts';
import type { Saga } from '../progress/saga.ts';
import { canGroup } from '../steps/make-moves.ts';
import { type Baton, LOOK, type Next } from './baton.ts';
import { pagesOf } from './copy.ts';

/** How soon a run tries again when the store or the queue is down. */
const LOOK_AGAIN_MS = 10_000;

export const LOOK_AGAIN: Next = { ...LOOK, afterMs: LOOK_AGAIN_MS };

/** Waits are relative, so no driver compares its clock with that of the machine that took the turn. */
export function nextOf(saga: Saga, now: number, { offline = false } = {}): Next | null {
  if (!offline && isOver(saga)) return null;
  const timed = nextMoves(saga);
  const dueAt = Math.max(now, Math.min(...timed.map((each) => each.dueAt)));
  const due = timed.filter((each) => each.dueAt <= dueAt);
  const moves = due.map(({ move }) => move);
  const afterMs = dueAt - now;

  const hasChores = offline || unfiledSteps(saga).length > 0 || mustAnnounce(saga);
  if (hasChores && afterMs > LOOK_AGAIN_MS && !moves.some(({ type }) => type === 'attempt')) return LOOK_AGAIN;
  if (due.length === 0) return { afterMs: null, assignments: [] };
  if (canGroup(saga, moves))
    return { afterMs, assignments: [{ activity: due[0]?.service ?? LIBRARY_ACTIVITY, moves }] };
  return {
    afterMs,
    assignments: due.map(({ move, service }) => ({ activity: service ?? LIBRARY_ACTIVITY, moves: [move] })),
  };
}

export function batonOf(saga: Saga, now: number): Baton {
  return { id: saga.id, run: saga.run, revision: saga.revision, copy: pagesOf(saga), next: nextOf(saga, now) };
}
