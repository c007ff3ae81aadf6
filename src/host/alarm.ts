const longestTimeout = 2 ** 31 - 1;

/** One timer for the earliest of many moments, however far off. It never rings early. */
export class Alarm {
  readonly #ring: () => void;
  #at = Number.POSITIVE_INFINITY;
  #timeout: NodeJS.Timeout | undefined;

  constructor(ring: () => void) {
    this.#ring = ring;
  }

  ringBy(at: number): void {
    if (at >= this.#at) return;
    clearTimeout(this.#timeout);
    this.#at = at;
    this.#timeout = setTimeout(() => this.#wake(at), Math.min(Math.max(at - Date.now(), 0), longestTimeout));
  }

  /** For good: later calls of `ringBy` do nothing. */
  stop(): void {
    clearTimeout(this.#timeout);
    this.#at = Number.NEGATIVE_INFINITY;
  }

  #wake(at: number): void {
    this.#at = Number.POSITIVE_INFINITY;
    if (Date.now() < at) this.ringBy(at);
    else this.#ring();
  }
}
