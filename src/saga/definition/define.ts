import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { AsJson } from '../json.ts';
import type { Handlers, SagaDefinition, View } from './definition.ts';
import { type Draft, draftCall, draftNested, draftRemote, draftWait } from './draft.ts';
import { extend, withPivot } from './extend.ts';
import type { SagaBuilder, SagaOptions } from './language.ts';
import { checked, Name, SagaSettings } from './options.ts';
import { defaultPolicies } from './plan.ts';

/** Begins a saga. Each method returns a new definition, so several sagas can share their first steps. */
export function defineSaga<Posted, Input>(
  name: string,
  options: SagaOptions<Posted, Input>,
): SagaBuilder<Posted, AsJson<Input>> {
  checked(Name, name, `The saga name "${name}"`);
  const { input: _, retry, compensationRetry, ...settings } = checked(SagaSettings, options, `The saga "${name}"`);
  if (settings.choreographed && settings.grouped) {
    throw new Error(`The saga "${name}" is choreographed, and choreography has no grouped steps.`);
  }
  const policies = {
    run: { ...defaultPolicies.run, ...retry },
    compensate: { ...defaultPolicies.compensate, ...compensationRetry },
  };
  return builderOf({
    plan: { name, steps: [], retry: policies, ...settings },
    input: options.input,
    retry: { run: retry, compensate: compensationRetry },
    code: new Map(),
  });
}

// The types in language.ts keep count of inputs and results. At run time those are all just JSON.
function builderOf<Builder>(saga: SagaDefinition): Builder {
  const add = (drafts: readonly Draft[]): unknown => builderOf(extend(saga, drafts));
  return {
    ...saga,
    step: (name: string, options: Handlers) => add([draftCall(name, options)]),
    parallel: (branches: object) => add(Object.entries(branches).map(([name, options]) => draftCall(name, options))),
    remote: (name: string, options: { result?: StandardSchemaV1 }) => add([draftRemote(name, options)]),
    waitFor: (name: string, options: { event: StandardSchemaV1 }) => add([draftWait(name, options)]),
    saga: (name: string, inner: SagaDefinition, inputOf = ({ input }: View): unknown => input) =>
      add(draftNested(name, inner, inputOf)),
    pivot: () => builderOf({ ...saga, plan: withPivot(saga.plan) }),
  } as Builder;
}
