import fc from 'fast-check';
import type { SagaDefinition, SagaStatus } from '../../src/index.ts';
import { Catalog } from '../../src/saga/definition/catalog.ts';
import { apply } from '../../src/saga/progress/apply.ts';
import type { Fact, Outcome } from '../../src/saga/progress/facts.ts';
import { isOwed, type Move, nextMoves, unfiledSteps } from '../../src/saga/progress/moves.ts';
import { findStep, type Saga, stepsOf } from '../../src/saga/progress/saga.ts';
import type { Runtime } from '../../src/saga/runtime.ts';
import { startSaga } from '../../src/saga/start.ts';
import { statusOf } from '../../src/saga/status.ts';
import { factOf } from '../../src/saga/steps/make-moves.ts';
import { createMemoryStore } from '../../src/store/memory.ts';

const outcomes = {
  done: { kind: 'done', result: 1 },
  failed: { kind: 'failed', message: 'Down.' },
  refused: { kind: 'refused', code: 'no', message: 'No.' },
  partial: { kind: 'refused', code: 'no', message: 'No.', partial: true },
  gone: { kind: 'gone', message: 'Gone.' },
} satisfies Record<string, Outcome>;

const often = [
  'move',
  'move',
  'move',
  'move',
  'move',
  'move',
  'late move',
  'late move',
  'repeat',
  'file',
  'file',
] as const;
const rare = ['cancel', 'event', 'retry', 'retry', 'settle', 'stall', 'begin group', 'end group'] as const;

/** `choice` picks among the moves, steps or earlier facts that there are by then. */
export const happenings = fc.record({
  what: fc.oneof({ weight: 2, arbitrary: fc.constantFrom(...often) }, fc.constantFrom(...rare)),
  choice: fc.nat(50),
  outcome: fc.oneof(fc.constant('done'), fc.constantFrom(...(Object.keys(outcomes) as (keyof typeof outcomes)[]))),
});
export type Happening = typeof happenings extends fc.Arbitrary<infer Value> ? Value : never;

/** A saga's document, and all that was ever asked of it or told to it, any of which may come (again) at any time. */
export class Story {
  readonly #saga: Saga;
  readonly #assigned: Move[] = [];
  readonly #told: Fact[] = [];
  #now = 0;

  static async of(definition: SagaDefinition): Promise<Story> {
    const world = { catalog: new Catalog([definition]), store: createMemoryStore(), now: () => 0, patienceMs: 1 };
    const runtime = { ...world, orchestrations: { start: async () => {} } } as unknown as Runtime;
    return new Story(await startSaga(runtime, definition.plan.name, null, 'story'));
  }

  constructor(saga: Saga) {
    this.#saga = saga;
  }

  get status(): SagaStatus {
    return statusOf(this.#saga);
  }

  get moves(): Move[] {
    return nextMoves(this.#saga).map(({ move }) => move);
  }

  happen(happening: Happening): void {
    this.#now += 500;
    this.#assigned.push(...this.moves.filter(({ type }) => type !== 'deadline'));
    const fact = this.#factOf(happening);
    if (!fact) return;
    this.#told.push(fact);
    apply(this.#saga, structuredClone(fact));
  }

  #factOf({ what, choice, outcome }: Happening): Fact | undefined {
    const [saga, at] = [this.#saga, this.#now];
    const pick = <T>(choices: readonly T[]): T | undefined => choices[choice % choices.length];
    switch (what) {
      case 'move':
      case 'late move': {
        const move = pick(what === 'move' ? this.moves.filter(({ type }) => type !== 'deadline') : this.#assigned);
        return move && this.#make(move, outcomes[outcome], choice);
      }
      case 'repeat':
        return pick(this.#told);
      case 'file': {
        const step = pick(unfiledSteps(saga));
        return step && { type: 'filed', at, step: step.planned.name, version: step.progress.report?.version ?? 0 };
      }
      case 'retry':
      case 'settle': {
        const step = pick(stepsOf(saga).filter(isOwed))?.planned.name;
        const decision = { id: String(at), decision: what, by: 'Ada', verified: false, note: '', at };
        return step === undefined ? undefined : { type: 'decided', at, step, decision };
      }
      case 'event':
        return { type: 'event-received', at, step: String(pick(saga.plan.steps)?.name), event: 1 };
      case 'cancel':
        return { type: 'cancelled', at };
      case 'stall':
        return { type: 'stalled', at, reason: 'Terminated.' };
      default:
        return saga.plan.grouped ? { type: what === 'begin group' ? 'group-began' : 'group-ended', at } : undefined;
    }
  }

  /** A remote attempt is sent, answered or given up, in any order. A wait gets its event, or runs out. */
  #make(move: Move, outcome: Outcome, choice: number): Fact {
    const at = this.#now;
    if (move.type === 'deadline') return factOf(move, at);
    const isRemote = findStep(this.#saga, move.step)?.planned.queue !== undefined;
    if (isRemote) return choice % 2 ? factOf(move, at) : { ...move, type: 'answered', at, outcome };
    if (move.type === 'expire' && outcome.kind === 'done')
      return { type: 'event-received', at, step: move.step, event: 1 };
    return factOf(move, at, outcome);
  }
}
