import { createHash, timingSafeEqual } from 'node:crypto';
import type { AppFunction } from '../worker/function-app.ts';
import { Problem } from './problem.ts';

export interface Keys {
  /** Opens every function but those at the `admin` level. */
  host: string;
  /** By function name. Each opens its own function. */
  functions?: Record<string, string>;
  /** Opens every function. */
  master?: string;
}

export function sameSecret(given: string, secret: string): boolean {
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest();
  return timingSafeEqual(digest(given), digest(secret));
}

export function requireKey(keys: Keys, { name, trigger }: AppFunction, given: string | undefined): void {
  if (trigger.authLevel === 'anonymous') return;
  const own = Object.entries(keys.functions ?? {}).find(([owner]) => owner.toLowerCase() === name.toLowerCase());
  const accepted = trigger.authLevel === 'admin' ? [keys.master] : [keys.master, keys.host, own?.[1]];
  if (given && accepted.some((key) => key && sameSecret(given, key))) return;
  throw new Problem(401, 'This route needs a valid key, in the x-functions-key header or as ?code=.');
}
