import type { Consumer } from '../../saga/consumers.ts';
import type { Catalog } from '../../saga/definition/catalog.ts';
import type { Reply, Task } from '../../saga/drivers/baton.ts';
import { takeTurn } from '../../saga/drivers/turn.ts';
import type { Runtime } from '../../saga/runtime.ts';
import type { Interceptor } from '../../saga/steps/attempt.ts';
import type { Store } from '../../store/store.ts';
import { type Trigger, VirtualBroker } from './broker.ts';
import type { Clock } from './clock.ts';
import { VirtualEngine } from './engine.ts';
import { type CommitListener, guardStore, Outage } from './outage.ts';

const RESTART_MS = 1000;
const SETTINGS = { patienceMs: 5000, retentionMs: 7 * 24 * 60 * 60_000, log: { info() {}, warn() {} } };

/** One execution of a function: an activity, a queue's trigger or a request. */
export interface Invocation {
  /** Throws once the process that it runs in has crashed. */
  checkAlive(): void;
  /** Delivers the same work again while this is still running. */
  duplicate(): void;
}

export interface App {
  readonly catalog: Catalog;
  readonly consumers: ReadonlyMap<string, Consumer>;
  readonly store: Store;
  readonly onCommit: CommitListener;
  readonly interceptorFor: (invocation: Invocation) => Interceptor;
}

/** From a start to a crash. Code that is still running after that can't reach the store or the queue. */
interface Process {
  readonly runtime: Runtime;
  readonly checkAlive: () => void;
  crash?: Crash;
}

class Crash extends Error {
  failsActivities = false;
}

/** A function app in virtual time, which can crash and lose its store or its queue. */
export class VirtualHost {
  readonly outages: Readonly<Record<'store' | 'queue', Outage>>;
  readonly broker: VirtualBroker;
  readonly #clock: Clock;
  readonly #app: App;
  readonly #engine: VirtualEngine;
  #process: Process;

  constructor(clock: Clock, app: App) {
    this.#clock = clock;
    this.#app = app;
    this.outages = { store: new Outage(clock, 'The store is down.'), queue: new Outage(clock, 'The queue is down.') };
    this.broker = new VirtualBroker(clock, this.outages.queue, (queue) => this.#triggerOf(queue));
    this.#engine = new VirtualEngine(clock, (task) => this.#activity(task));
    this.#process = this.#start();
  }

  get runtime(): Runtime {
    return this.#process.runtime;
  }

  /** Work in hand is delivered again, except that with `failsActivities` the orchestrator hears that they failed. */
  crash({ failsActivities }: { readonly failsActivities: boolean }): void {
    this.#process.crash = Object.assign(new Crash('The process exited.'), { failsActivities });
    this.#process = this.#start();
    this.#engine.unload();
  }

  /** Runs a function, and again after each crash that cuts it short. */
  async invoke<T>(work: (runtime: Runtime, invocation: Invocation) => Promise<T>, isActivity = false): Promise<T> {
    const process = this.#process;
    const invocation: Invocation = {
      checkAlive: process.checkAlive,
      duplicate: () => void Promise.allSettled([this.invoke(work, isActivity)]),
    };
    const result = work({ ...process.runtime, intercept: this.#app.interceptorFor(invocation) }, invocation);
    await Promise.allSettled([result]);
    if (!process.crash) return result;
    if (isActivity && process.crash.failsActivities) throw process.crash;
    await this.#clock.sleep(RESTART_MS);
    return this.invoke(work, isActivity);
  }

  #activity(task: Task): Promise<Reply> {
    return this.invoke((runtime) => takeTurn(runtime, task), true);
  }

  #triggerOf(queue: string): Trigger | undefined {
    const consumer = this.#app.consumers.get(queue);
    return consumer && ((message) => this.invoke((runtime) => consumer(runtime, message)));
  }

  #start(): Process {
    const { catalog, store, onCommit } = this.#app;
    const checkAlive = (): void => {
      if (process.crash) throw process.crash;
    };
    const checkStore = (): void => {
      checkAlive();
      this.outages.store.check();
    };
    const runtime: Runtime = {
      ...SETTINGS,
      catalog,
      store: guardStore(store, checkStore, onCommit),
      broker: this.broker.connect(checkAlive),
      orchestrations: this.#engine,
      now: this.#clock.now,
    };
    const process: Process = { runtime, checkAlive };
    return process;
  }
}
