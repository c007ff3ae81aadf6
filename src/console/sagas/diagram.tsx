import type { VNode } from 'preact';
import type { StepStatus } from '../../client/client.ts';
import { linkTo } from '../place.ts';
import { tones } from '../ui/badge.tsx';
import { counted } from '../words.ts';

interface Props {
  readonly steps: readonly StepStatus[];
}

export function Diagram({ steps }: Props): VNode {
  const forwardOnly = steps.filter(({ pastPivot }) => pastPivot);
  return (
    <ol class="diagram flow">
      <Stages steps={steps.filter(({ pastPivot }) => !pastPivot)} depth={0} />
      {forwardOnly.length > 0 && (
        <li class="pivot" title="No way back: later steps only go forward.">
          <span>pivot</span>
        </li>
      )}
      <Stages steps={forwardOnly} depth={0} />
    </ol>
  );
}

/** Steps that are `depth` nested sagas deep or more. Each part is one stage, or one saga that is nested here. */
function Stages({ steps, depth }: Props & { depth: number }): VNode[] {
  return runsOf(steps, ({ within, stage }) => within[depth] ?? stage).map(({ key, members }) =>
    typeof key === 'string' ? (
      <li key={key}>
        <fieldset class="nested">
          <legend>{key}</legend>
          <ol class="flow">
            <Stages steps={members} depth={depth + 1} />
          </ol>
        </fieldset>
      </li>
    ) : (
      <li key={key}>
        <ul class="stage" aria-label={members.length > 1 ? 'In parallel' : undefined}>
          {members.map((step) => (
            <Step key={step.name} step={step} />
          ))}
        </ul>
      </li>
    ),
  );
}

function Step({ step }: { step: StepStatus }): VNode {
  const { name, service, kind, reportId, error } = step;
  const state = isBeingCompensated(step) ? 'compensating' : step.state;
  const attempts = step.compensationAttempts || step.attempts;
  return (
    <li class={`step ${tones[state]}`} title={error?.message} aria-label={`${name}: ${state}`}>
      <strong>{reportId ? <a href={linkTo(['reports', reportId])}>{name}</a> : name}</strong>
      <span class="state">{state}</span>
      <span class="muted">{attempts > 1 ? counted(attempts, 'attempt') : kind === 'call' ? service : kind}</span>
    </li>
  );
}

/** A step keeps the state that its run ended in until its compensation has come to an end. */
function isBeingCompensated({ state, compensationAttempts, waitingUntil }: StepStatus): boolean {
  return ['done', 'refused', 'unknown'].includes(state) && (compensationAttempts > 0 || waitingUntil !== undefined);
}

function runsOf<T, Key>(items: readonly T[], keyOf: (item: T) => Key): { key: Key; members: T[] }[] {
  const runs: { key: Key; members: T[] }[] = [];
  for (const item of items) {
    const last = runs.at(-1);
    if (last?.key === keyOf(item)) last.members.push(item);
    else runs.push({ key: keyOf(item), members: [item] });
  }
  return runs;
}
