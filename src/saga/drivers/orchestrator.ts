import { clip } from '../text.ts';
import { type Baton, LOOK, pass, type Reply, type Task, tasksOf } from './baton.ts';

/** Work that the engine records and replays. What is yielded is the engine's business. */
export type Durable<T, Yielded = never> = Generator<Yielded, T, unknown>;

/** What the orchestrator needs of an engine. */
export interface Engine<Yielded> {
  now(): number;
  /** Calls each task's activity, all at once. Throws when one crashes: a turn itself doesn't. */
  call(tasks: readonly Task[]): Durable<Reply[], Yielded>;
  /** Null sleeps until woken. A wake-up that came earlier is not lost. */
  sleep(ms: number | null): Durable<'woken' | 'elapsed', Yielded>;
  continueAsNew(baton: Baton): void;
}

/** Every turn replays all those before it, so a long history is cut off here. */
const TURNS_PER_HISTORY = 20;
const PAUSE_AFTER_CRASH_MS = 2000;

/** The one orchestrator of all sagas. Running sagas replay it: a change must yield the same for the same history. */
export function* orchestrate<Yielded>(engine: Engine<Yielded>, first: Baton): Durable<void, Yielded> {
  let baton = first;
  for (let turns = 0; baton.next; turns++) {
    if (turns === TURNS_PER_HISTORY) return engine.continueAsNew(baton);
    const { next } = baton;
    const woken = next.afterMs !== 0 && (yield* engine.sleep(next.afterMs)) === 'woken';
    const tasks = tasksOf(baton, woken ? LOOK : next);
    try {
      baton = pass(baton, yield* engine.call(tasks));
    } catch (error) {
      baton = afterCrash(baton, tasks, error, engine.now());
    }
  }
}

/** A crash counts as a failed attempt, so one that always crashes comes to an end. Those that did get saved stand. */
function afterCrash(baton: Baton, tasks: readonly Task[], error: unknown, at: number): Baton {
  const firstLine = String(error instanceof Error ? error.message : error).split('\n')[0] ?? '';
  const outcome = { kind: 'failed', message: clip(`The activity crashed. ${firstLine}`) };
  const failures = tasks
    .flatMap(({ moves }) => moves.filter(({ type }) => type === 'attempt'))
    .map((move) => JSON.stringify({ ...move, type: 'attempted', at, outcome }));
  const unsaved = [...(baton.unsaved ?? []), ...failures];
  return { ...baton, unsaved, next: { ...LOOK, afterMs: PAUSE_AFTER_CRASH_MS } };
}
