import type { Broker } from '../queue/queue.ts';
import type { Store } from '../store/store.ts';
import type { Catalog } from './definition/catalog.ts';
import type { Baton } from './drivers/baton.ts';
import type { Interceptor } from './steps/attempt.ts';

/** What it takes to call a step. A remote participant has no more than this. */
export interface StepRuntime {
  readonly store: Store;
  readonly broker: Broker;
  readonly log: Log;
  readonly intercept?: Interceptor | undefined;
}

/** All that the saga code knows of the world, so it never asks which host it is on. */
export interface Runtime extends StepRuntime {
  readonly catalog: Catalog;
  readonly orchestrations: Orchestrations;
  readonly now: () => number;
  /** How long a start or a wake-up may go unanswered before the sweep looks into it. */
  readonly patienceMs: number;
  /** How long the engine keeps an ended saga's history. */
  readonly retentionMs: number;
}

/** Lines name the saga and the step. They never hold an input, a result or a step's error, which may quote one. */
export interface Log {
  info(message: string): void;
  warn(message: string): void;
}

/** The engine's client. */
export interface Orchestrations {
  start(instanceId: string, baton: Baton): Promise<void>;
  /** May be lost. It carries nothing: what there is to know is in the saga's document. */
  wake(instanceId: string): Promise<void>;
  inspect(instanceId: string): Promise<'alive' | 'absent' | 'terminated' | 'failed'>;
  terminate(instanceId: string, reason: string): Promise<void>;
  purge(instanceId: string): Promise<void>;
}
