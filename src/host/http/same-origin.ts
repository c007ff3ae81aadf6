import type { IncomingHttpHeaders } from 'node:http';
import { Problem } from './problem.ts';

const loopback = /^(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?$/i;

/**
 * Listening on loopback keeps other machines out, but not a page in the user's own browser. Such a page gives
 * itself away by `Origin` or `Sec-Fetch-Site`, or by `Host` where it has pointed its own DNS name at this machine.
 */
export function refuseOtherOrigins({ host = '', origin, 'sec-fetch-site': site }: IncomingHttpHeaders): void {
  if (!loopback.test(host)) throw new Problem(403, 'The Host header must name 127.0.0.1 or localhost.');
  const otherOrigin = origin !== undefined && origin !== `http://${host}`;
  const otherSite = site !== undefined && site !== 'same-origin' && site !== 'none';
  if (otherOrigin || otherSite) throw new Problem(403, 'Requests from a page of another origin are refused.');
}
