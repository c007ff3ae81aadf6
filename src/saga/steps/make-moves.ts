import { isRefusal } from '../definition/refusal.ts';
import { copyOf } from '../json.ts';
import { apply } from '../progress/apply.ts';
import type { AttemptId, Outcome, RunFact } from '../progress/facts.ts';
import { isPastPivot, type Move, nextMoves } from '../progress/moves.ts';
import { findStep, type Saga } from '../progress/saga.ts';
import { sendCommand } from '../remote/commands.ts';
import type { Runtime } from '../runtime.ts';
import { attempt, failed, gone, refused } from './attempt.ts';
import { callOf } from './call.ts';

/** A group takes on no further step after this long, to stay well inside a function's time-out. */
const GROUP_MS = 30_000;

export function makeMoves(runtime: Runtime, saga: Saga, moves: readonly Move[]): Promise<RunFact[]> {
  return Promise.all(
    moves.map(async (move) => {
      if (move.type !== 'attempt') return factOf(move, runtime.now());
      const outcome = await callStep(runtime, saga, move).catch(failed);
      return factOf(move, runtime.now(), outcome);
    }),
  );
}

/** An attempt with no outcome has been sent to its participant. */
export function factOf(move: Move, at: number, outcome?: Outcome): RunFact {
  if (move.type === 'deadline') return { type: 'deadline-passed', at };
  if (move.type === 'expire') return { ...move, type: 'expired', at };
  return outcome ? { ...move, type: 'attempted', at, outcome } : { ...move, type: 'sent', at };
}

async function callStep(runtime: Runtime, saga: Saga, id: AttemptId): Promise<Outcome | undefined> {
  const step = findStep(saga, id.step);
  const code = runtime.catalog.codeOf(saga.plan.name, id.step);
  if (!step || !code) return gone(id);
  const call = await callOf(runtime.catalog, saga, step, id);
  if (isRefusal(call)) return refused(call);
  if (!step.planned.queue) return attempt(runtime, call, code);
  await sendCommand(runtime, step.planned.queue, call);
  return undefined;
}

/** First attempts of local steps are grouped. A retry goes alone. */
export function canGroup(saga: Saga, moves: readonly Move[]): boolean {
  const joins = (move: Move): boolean =>
    move.type === 'attempt' && move.attempt === 1 && !findStep(saga, move.step)?.planned.queue;
  return saga.plan.grouped === true && moves.length > 0 && moves.every(joins);
}

/** Makes move after move with no checkpoint, until one doesn't succeed or the saga changes direction. */
export async function makeGroupedMoves(runtime: Runtime, checkpoint: Saga, first: readonly Move[]): Promise<RunFact[]> {
  const saga = copyOf(checkpoint);
  const until = runtime.now() + GROUP_MS;
  const facts: RunFact[] = [];
  for (let moves = first; canGroup(saga, moves) && runtime.now() < until; ) {
    const made = await makeMoves(runtime, saga, moves);
    for (const fact of made) apply(saga, fact);
    facts.push(...made);
    if (directionOf(saga) !== directionOf(checkpoint)) break;
    if (made.some((fact) => fact.type !== 'attempted' || fact.outcome.kind !== 'done')) break;
    moves = nextMoves(saga).flatMap(({ move }) => (move.type === 'deadline' ? [] : [move]));
  }
  return directionOf(checkpoint) === 'forward' ? [...facts, { type: 'group-ended', at: runtime.now() }] : facts;
}

export function directionOf(saga: Saga): 'back' | 'forward' | 'only-forward' {
  if (saga.cause) return 'back';
  return isPastPivot(saga) ? 'only-forward' : 'forward';
}
