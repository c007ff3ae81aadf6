import type { Lane } from './lane.ts';

/** Contention that outlasts this is an outage. */
const MAX_CONTENTION_MS = 3 * 60_000;

/** An attempt's time-out. It starts over whenever the attempt yields to a rival, so losing races uses up no attempt. */
export class TimeLimit {
  /** The lanes in which the attempt is waiting for its turn. */
  readonly waitingIn = new Set<Lane>();
  readonly #controller = new AbortController();
  readonly #begunAt = performance.now();
  readonly #ms: number;
  #yieldedAt = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(ms: number) {
    this.#ms = ms;
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  yielded(at: number = performance.now()): void {
    this.#yieldedAt = Math.max(this.#yieldedAt, at);
  }

  /** Rejects, and aborts the signal, when the time is up. Work that ignores the signal runs on unobserved. */
  enforce<T>(work: () => Promise<T>): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      const check = (): void => {
        for (const lane of this.waitingIn) this.yielded(lane.movedAt);
        const now = performance.now();
        const left = this.#yieldedAt + this.#ms - now;
        if (this.#yieldedAt > this.#begunAt && left > 0 && now - this.#begunAt < MAX_CONTENTION_MS) {
          this.#timer = setTimeout(check, left);
          return;
        }
        const error = new Error(`The attempt timed out after ${this.#ms} ms.`);
        reject(error);
        this.#controller.abort(error);
      };
      this.#timer = setTimeout(check, this.#ms);
      work().then(resolve, reject);
    }).finally(() => clearTimeout(this.#timer));
  }
}
