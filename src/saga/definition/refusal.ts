// A registered symbol, so that a refusal is known even when two copies of the library are loaded.
const REFUSAL: unique symbol = Symbol.for('durable-sagas.refusal');

export interface Refusal {
  readonly [REFUSAL]: true;
  readonly code: string;
  readonly message: string;
  readonly details?: unknown;
}

/**
 * The answer "no": a card declined, a product out of stock. Return it from a step. It is not retried, and it promises
 * that the step left no effect behind.
 */
export function refuse(code: string, message: string = code, details?: unknown): Refusal {
  return { [REFUSAL]: true, code, message, details };
}

export function isRefusal(value: unknown): value is Refusal {
  return typeof value === 'object' && value !== null && REFUSAL in value;
}
