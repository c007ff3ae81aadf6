import { kindOf } from '../definition/plan.ts';
import { byteSize } from '../json.ts';
import type { Fact } from './facts.ts';
import { activeSteps, hasEnded, isOverdue, isOwed, isPastPivot } from './moves.ts';
import { endAttempt, expiryOf, isCurrent } from './outcomes.ts';
import { type Decision, findStep, type Saga, type SagaStep, stepsOf } from './saga.ts';
import {
  begin,
  beginGroup,
  cutShort,
  endGroup,
  moveReport,
  note,
  owe,
  receive,
  startWaiting,
  turnBack,
} from './transitions.ts';

type StepFact = Extract<Fact, { step: string }>;

/**
 * The one way in which a saga changes. Returns false, and changes nothing, for a fact that is known already or was
 * overtaken. So facts may be offered twice or late, and the order in which they reach the document decides.
 */
export function apply(saga: Saga, fact: Fact): boolean {
  const late = isOverdue(saga, fact.at) && applyInTime(saga, { type: 'deadline-passed', at: fact.at });
  return applyInTime(saga, fact) || late;
}

export function applyAll(saga: Saga, facts: readonly Fact[]): boolean {
  return facts.reduce((changed, fact) => apply(saga, fact) || changed, false);
}

function applyInTime(saga: Saga, fact: Fact): boolean {
  const { at } = fact;
  switch (fact.type) {
    case 'deadline-passed':
      return interrupt(saga, 'deadline', 'The deadline passed.', at);
    case 'group-began':
      if (!saga.cause) beginGroup(saga);
      return !saga.cause;
    case 'group-ended':
      return endGroup(saga);
    case 'cancelled':
      return interrupt(saga, 'cancelled', 'The saga was cancelled.', at);
    case 'announced':
      saga.announced = true;
      return true;
    case 'stalled':
      stall(saga, fact.reason, at);
      return true;
    case 'restarted':
      restart(saga, fact.services);
      note(saga, { at, event: 'restarted', detail: fact.reason });
      return true;
    default: {
      const step = findStep(saga, fact.step);
      return step !== undefined && applyToStep(saga, step, fact);
    }
  }
}

function applyToStep(saga: Saga, step: SagaStep, fact: StepFact): boolean {
  const { planned, progress } = step;
  const { at } = fact;
  switch (fact.type) {
    case 'attempted':
    case 'answered':
      if (!isCurrent(saga, step, fact)) return fact.type === 'answered' && noteLateAnswer(saga, step, fact);
      endAttempt(saga, step, fact.action, fact.outcome, at);
      return true;
    case 'expired':
      if (!progress.awaiting || !isCurrent(saga, step, fact)) return false;
      endAttempt(saga, step, fact.action, expiryOf(planned), at);
      return true;
    case 'sent':
      if (progress.awaiting || !isCurrent(saga, step, fact) || (fact.action === 'run' && saga.cause)) return false;
      startWaiting(progress, at + (planned.wait ?? 0));
      note(saga, { at, event: 'sent', step: planned.name, attempt: fact.attempt, detail: fact.action });
      return true;
    case 'event-received':
      if (kindOf(planned) !== 'event' || progress.early || saga.cause || hasEnded(saga)) return false;
      if (progress.run !== 'pending' && progress.run !== 'running') return false;
      note(saga, { at, event: 'event-received', step: planned.name });
      if (progress.run === 'running') receive(saga, step, fact.event, at);
      else {
        progress.early = { event: fact.event };
        saga.resultBytes += byteSize(fact.event);
      }
      return true;
    case 'filed':
      if (!progress.report || progress.report.filed >= fact.version) return false;
      progress.report.filed = Math.min(fact.version, progress.report.version);
      return true;
    case 'decided':
      return decide(saga, step, fact.decision);
  }
}

function interrupt(saga: Saga, code: string, message: string, at: number): boolean {
  const current = stepsOf(saga).find(({ progress }) => progress.run !== 'done');
  if (saga.cause || isPastPivot(saga) || !current) return false;
  cutShort(saga);
  turnBack(saga, { step: current.planned.name, code, message }, at);
  return true;
}

function decide(saga: Saga, step: SagaStep, decision: Decision): boolean {
  const { planned, progress } = step;
  const { report } = progress;
  if (!report || !isOwed(step)) return false;
  const { at, by } = decision;
  report.decisions.push(decision);
  if (decision.decision === 'retry') {
    note(saga, { at, event: 'retried', step: planned.name, detail: `by ${by}` });
    moveReport(progress, 'retrying');
    report.forgiven = progress.attempts[report.action];
    if (report.action === 'run') begin(step, at);
  } else {
    note(saga, { at, event: 'settled', step: planned.name, detail: `by ${by}` });
    moveReport(progress, 'settled');
    // Later steps can't do without this one's result. Past the pivot they are the operator's too.
    interrupt(saga, 'settled', `"${planned.name}" was settled by hand.`, at);
  }
  return true;
}

/** Someone or something stopped the run, so nothing more happens until a person says so. */
function stall(saga: Saga, reason: string, at: number): void {
  interrupt(saga, 'stalled', reason, at);
  if (saga.cause) cutShort(saga);
  for (const step of activeSteps(saga)) {
    const { progress } = step;
    if (progress.run === 'running') progress.run = 'unknown';
    owe(saga, step, saga.cause ? 'compensate' : 'run', { code: 'stalled', message: reason }, at);
    if (progress.report) progress.report.halts = true;
  }
}

/** Fences off the old run. Steps of services that are gone move to the library's own activity. */
function restart(saga: Saga, services: readonly string[]): void {
  saga.run++;
  delete saga.unseen;
  const steps = saga.plan.steps.map((step) => ({ ...step, service: services.find((name) => name === step.service) }));
  saga.plan = { ...saga.plan, steps };
}

function noteLateAnswer(
  saga: Saga,
  { planned, progress }: SagaStep,
  fact: Extract<Fact, { type: 'answered' }>,
): boolean {
  const { at, action, attempt, outcome } = fact;
  const detail = `${action}: ${outcome.kind}`;
  const entries = saga.timeline.filter((entry) => entry.step === planned.name && entry.attempt === attempt);
  const wasGivenUp = action === 'run' ? progress.run === 'unknown' : progress.report !== undefined;
  if (!wasGivenUp || entries.some((entry) => entry.event === 'late-answer' && entry.detail === detail)) return false;
  note(saga, { at, event: 'late-answer', step: planned.name, attempt, detail });
  return true;
}
