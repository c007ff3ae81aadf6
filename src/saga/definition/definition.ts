import type { StandardSchemaV1 } from '@standard-schema/spec';
import type { Plan, PolicyChoices } from './plan.ts';
import type { Refusal } from './refusal.ts';
import type { Service } from './service.ts';

/** What a step may read. */
export interface View {
  readonly input: unknown;
  readonly results: Record<string, unknown>;
}

export interface Handlers {
  readonly service?: Service | undefined;
  readonly run?: ((context: never) => unknown) | undefined;
  readonly compensate?: ((context: never) => unknown) | undefined;
}

/** The part of a step that a deploy can change under a running saga. */
export interface StepCode extends Handlers {
  /** Where later steps find its result: its nested sagas, then its name. */
  readonly path: readonly string[];
  readonly formerly: readonly string[];
  /** Checks what comes from outside: an event, or a participant's result. */
  readonly schema?: StandardSchemaV1 | undefined;
  /** Turns the outermost saga's view into that of the nested saga that the step belongs to. */
  readonly enter?: ((view: View) => Promise<View | Refusal>) | undefined;
}

/** A saga as `registerSagas` and the test kit take it. `Posted` is its input before validation. */
export interface SagaDefinition<Posted = unknown> {
  readonly plan: Plan;
  readonly input: StandardSchemaV1<Posted, unknown>;
  /** The policy fields that this saga chose itself. When it is nested, the outer saga gives the rest. */
  readonly retry: PolicyChoices;
  /** By each step's name, and by its former names. */
  readonly code: ReadonlyMap<string, StepCode>;
}
