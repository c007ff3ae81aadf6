import type { Container, Store } from '../../store/store.ts';
import type { Clock } from './clock.ts';

/** Whether the store, or the queue, can be reached. */
export class Outage {
  readonly #clock: Clock;
  readonly #message: string;
  #error: Error | undefined;
  #until = 0;

  constructor(clock: Clock, message: string) {
    this.#clock = clock;
    this.#message = message;
  }

  get isOn(): boolean {
    return this.#clock.now() < this.#until;
  }

  begin(ms: number, onEnd: () => void): void {
    this.#until = Math.max(this.#until, this.#clock.now() + ms);
    this.#clock.after(ms, () => this.isOn || onEnd());
  }

  check(): void {
    if (!this.isOn) return;
    // One for all calls: a stack trace costs more than a turn.
    this.#error ??= new Error(this.#message);
    throw this.#error;
  }

  async over(): Promise<void> {
    while (this.isOn) await this.#clock.sleep(this.#until - this.#clock.now());
  }
}

export type CommitListener = (container: string, values: readonly unknown[]) => void;

/** The same documents, out of reach whenever `check` throws. */
export function guardStore(store: Store, check: () => void, onCommit: CommitListener): Store {
  const container = (name: string): Container => {
    const reach = (): Container => {
      check();
      return store.container(name);
    };
    return {
      read: async (partition, id, signal) => reach().read(partition, id, signal),
      scan: async (range, page, signal) => reach().scan(range, page, signal),
      count: async (range, signal) => reach().count(range, signal),
      async commit(partition, writes, signal) {
        const won = await reach().commit(partition, writes, signal);
        if (won)
          onCommit(
            name,
            writes.map(({ value }) => value),
          );
        return won;
      },
    };
  };
  return { container, close: () => store.close() };
}
