import { type Action, pivotOf } from '../definition/plan.ts';
import type { AttemptId } from './facts.ts';
import { type Saga, type SagaStep, stepsOf } from './saga.ts';

/** Something that a saga does by itself: call a step, give up waiting for one, or meet its deadline. */
export type Move = ({ readonly type: 'attempt' | 'expire' } & AttemptId) | { readonly type: 'deadline' };

export interface TimedMove {
  readonly move: Move;
  readonly dueAt: number;
  readonly service?: string | undefined;
}

export const sagaStates = ['running', 'completed', 'compensating', 'compensated', 'needs-review'] as const;
export type SagaState = (typeof sagaStates)[number];

export function nextMoves(saga: Saga): TimedMove[] {
  const moves = activeSteps(saga).map(({ planned, progress }): TimedMove => {
    const action: Action = progress.run === 'running' ? 'run' : 'compensate';
    const attempt = { step: planned.name, action, attempt: progress.attempts[action] + 1 };
    const move: Move = { type: progress.awaiting ? 'expire' : 'attempt', ...attempt };
    return { move, dueAt: progress.dueAt ?? 0, service: planned.service };
  });
  const deadline = deadlineOf(saga);
  return deadline === undefined ? moves : [...moves, { move: { type: 'deadline' }, dueAt: deadline }];
}

/** The steps that are being run or, once the saga has turned back and every branch has settled, compensated. */
export function activeSteps(saga: Saga): SagaStep[] {
  const running = stepsOf(saga).filter(({ progress }) => progress.run === 'running');
  if (!saga.cause || running.length > 0) return running;
  const free = stepsOf(saga).filter((step) => needsCompensating(step) && !isOwed(step));
  const latest = free.at(-1);
  if (!latest || latest.planned.stage < holdingStage(saga)) return [];
  return free.filter(({ planned }) => planned.stage === latest.planned.stage);
}

export function needsCompensating({ planned, progress }: SagaStep): boolean {
  if (!planned.compensation || progress.compensated || progress.report?.state === 'settled') return false;
  return progress.run === 'done' || Boolean(progress.mayHaveActed ?? progress.inGroup);
}

export function isOwed({ progress }: SagaStep): boolean {
  return progress.report?.state === 'open';
}

export function holdsEarlier({ planned, progress }: SagaStep): boolean {
  return progress.report?.halts || planned.compensation?.holds === true;
}

/** Compensations of the stages before this one wait for a person. */
export function holdingStage(saga: Saga): number {
  return stepsOf(saga).findLast((step) => isOwed(step) && holdsEarlier(step))?.planned.stage ?? 0;
}

export function isPastPivot({ plan, steps, cause }: Saga): boolean {
  return !cause && steps.slice(0, pivotOf(plan)).every(({ run }) => run === 'done');
}

export function deadlineOf(saga: Saga): number | undefined {
  const { deadline } = saga.plan;
  return deadline === undefined || saga.cause || isPastPivot(saga) ? undefined : saga.startedAt + deadline;
}

export function isOverdue(saga: Saga, now: number): boolean {
  return now >= (deadlineOf(saga) ?? Infinity);
}

export function unfiledSteps(saga: Saga): SagaStep[] {
  return stepsOf(saga).filter(({ progress: { report } }) => report && report.filed < report.version);
}

/** A saga rests only once its reports show what it knows, so whoever sees its state finds them up to date. */
export function stateOf(saga: Saga): SagaState {
  if (activeSteps(saga).length > 0 || unfiledSteps(saga).length > 0) return saga.cause ? 'compensating' : 'running';
  if (stepsOf(saga).some(isOwed)) return 'needs-review';
  return saga.cause ? 'compensated' : 'completed';
}

export function hasEnded(saga: Saga): boolean {
  const state = stateOf(saga);
  return state === 'completed' || state === 'compensated';
}

export function mustAnnounce(saga: Saga): boolean {
  return saga.plan.publishTo !== undefined && !saga.announced && hasEnded(saga);
}

/** Nothing is left for its run to do, ever. */
export function isOver(saga: Saga): boolean {
  return hasEnded(saga) && !mustAnnounce(saga);
}
