import { vi } from 'vitest';
import { engine } from '../../support/app.ts';

/** Under the test's own time-out, so that a failure shows what was last seen. */
const patience = engine === 'real' ? { timeout: 150_000, interval: 300 } : { timeout: 50_000, interval: 50 };

/** Calls `check` until it stops throwing. */
export function eventually<T>(check: () => Promise<T> | T): Promise<T> {
  return vi.waitFor(check, patience);
}
