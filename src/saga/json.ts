import { limits } from './limits.ts';
import { messageOf } from './text.ts';

/** What is left of a value once it has been stored: a `Date`, for one, comes back as text. */
export type AsJson<T> = T extends { toJSON(): infer Json }
  ? Json
  : T extends object
    ? { [Key in keyof T]: AsJson<T[Key]> }
    : T;

const ENVELOPE_DEPTH = 16;

/** Trying again won't help: the value itself is the trouble. */
export class Unstorable extends Error {}

/** Copies a value as it will be stored, or says why it can't be. `what` names it in that message. */
export function asJson<T>(value: T, what: string, maxBytes: number): AsJson<T> {
  let text: string | undefined;
  try {
    checkShape(value, 0, { left: maxBytes });
    text = JSON.stringify(value);
  } catch (error) {
    throw new Unstorable(`${what} can't be stored as JSON: ${messageOf(error)}`);
  }
  if (text === undefined) return undefined as AsJson<T>;
  const bytes = Buffer.byteLength(text);
  if (bytes > maxBytes) throw new Unstorable(`${what} has ${bytes} bytes, over the limit of ${maxBytes}`);
  return JSON.parse(text);
}

/** Finds what `JSON.stringify` would silently turn into something else, or choke on. */
function checkShape(value: unknown, depth: number, values: { left: number }): void {
  if (--values.left < 0) throw new Error('it holds more values than fit in its size limit');
  if (typeof value === 'number' && !Number.isFinite(value)) throw new Error(`it holds ${value}`);
  if (value instanceof Map || value instanceof Set) throw new Error(`it holds a ${value.constructor.name}`);
  if (typeof value !== 'object' || value === null) return;
  if (depth >= limits.nesting) throw new Error(`it is circular or nested more than ${limits.nesting} deep`);
  const children = 'toJSON' in value && typeof value.toJSON === 'function' ? [value.toJSON()] : Object.values(value);
  for (const child of children) checkShape(child, depth + 1, values);
}

/** For a message, whose own fields are wrapped around values that may be at the limit. */
export function checkEnvelope(value: unknown): void {
  checkShape(value, -ENVELOPE_DEPTH, { left: Infinity });
}

export function byteSize(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value) ?? '');
}
