import { limits } from '../limits.ts';
import type { SagaDefinition } from './definition.ts';
import type { Draft } from './draft.ts';
import { checked, Name } from './options.ts';
import { kindOf, type Plan, type PlannedStep } from './plan.ts';

/** Adds steps after the last stage, or says why they make no sense there. */
export function extend(saga: SagaDefinition, drafts: readonly Draft[]): SagaDefinition {
  const fail = (reason: string): never => {
    throw new Error(`The saga "${saga.plan.name}" ${reason}.`);
  };
  if (drafts.length === 0) fail('has a parallel stage or a nested saga with no steps');

  const firstStage = (saga.plan.steps.at(-1)?.stage ?? -1) + 1;
  const resultNames = new Set([...saga.code.values()].map(({ path }) => path[0]));
  const steps = [...saga.plan.steps];
  const code = new Map(saga.code);
  for (const draft of drafts) {
    const step = { ...draft.planned, stage: firstStage + draft.planned.stage };
    checked(Name, step.name, `The step name "${step.name}"`);
    if (resultNames.has(draft.code.path[0])) fail(`uses the name "${draft.code.path[0]}" twice`);
    for (const name of [step.name, ...draft.code.formerly]) {
      if (code.has(name)) fail(`uses the name "${name}" twice`);
      code.set(name, draft.code);
    }
    if (step.compensation && saga.plan.pivot !== undefined) {
      fail(`has a compensation for "${step.name}", which comes after the pivot and is never compensated`);
    }
    const lack = saga.plan.choreographed && beyondChoreography(step, steps);
    if (lack) fail(`is choreographed, and choreography has no ${lack}: "${step.name}" needs an orchestrator`);
    steps.push(step);
  }
  if (steps.length > limits.steps) fail(`has more than the limit of ${limits.steps} steps`);
  return { ...saga, code, plan: { ...saga.plan, steps } };
}

export function withPivot(plan: Plan): Plan {
  if (plan.pivot !== undefined) throw new Error(`The saga "${plan.name}" has two pivots.`);
  return { ...plan, pivot: plan.steps.length };
}

function beyondChoreography(step: PlannedStep, before: Plan['steps']): string | undefined {
  if (before.at(-1)?.stage === step.stage) return 'parallel steps';
  return { call: undefined, remote: 'remote steps', event: 'waitFor' }[kindOf(step)];
}
