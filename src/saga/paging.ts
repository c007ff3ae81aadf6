import type { Container, KeyRange } from '../store/store.ts';
import { Problem } from './problem.ts';

export interface PageRequest {
  readonly cursor?: string | undefined;
  readonly limit: number;
}

export interface List<T> {
  readonly items: T[];
  /** The cursor of the next page, or null after the last. */
  readonly next: string | null;
}

/** A sort key: the values that a list can be narrowed by, then a time and an id to order it. */
export function keyOf(scope: readonly string[], at: number, id: string): string {
  return [...scope, String(Math.round(at)).padStart(15, '0'), id].join(' ');
}

export function rangeOf(index: string, scope: readonly string[]): KeyRange {
  const prefix = scope.map((part) => `${part} `).join('');
  return { index, above: prefix, below: `${prefix}~` };
}

export function cursorOf(key: string): string {
  return Buffer.from(key).toString('base64url');
}

/** The key in a cursor, kept inside the range whatever the caller sent. */
export function keyIn({ above, below }: KeyRange, cursor: string | undefined): string | undefined {
  if (cursor === undefined) return undefined;
  const key = Buffer.from(cursor, 'base64url').toString('latin1');
  if (key > above && key < below && /^[ -~]+$/.test(key)) return key;
  throw new Problem('invalid', 'The cursor is not from this list.', [
    { field: 'cursor', message: 'not from this list' },
  ]);
}

export async function newestFirst<T>(container: Container, range: KeyRange, page: PageRequest): Promise<List<T>> {
  const below = keyIn(range, page.cursor) ?? range.below;
  const found = await container.scan<T>({ ...range, below }, { limit: page.limit + 1, descending: true });
  const last = found.length > page.limit ? found[page.limit - 1] : undefined;
  return { items: found.slice(0, page.limit).map(({ value }) => value), next: last ? cursorOf(last.key) : null };
}
