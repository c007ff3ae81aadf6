import type { HttpRequest } from '@azure/functions';
import { z } from 'zod';
import { Problem } from '../saga/problem.ts';
import type { Access } from './route.ts';

export interface SignIn {
  /** App Service authentication is on, and strips the principal header from callers. Elsewhere anyone can send it. */
  readonly vouched: boolean;
  readonly role: string | undefined;
}

const Principal = z.object({
  role_typ: z.string().optional(),
  claims: z.array(z.object({ typ: z.string(), val: z.string() })),
});

/** Returns the caller's signed-in name, if there is one. Keys are checked by the host, before this. */
export function admit(request: HttpRequest, access: Access, { vouched, role }: SignIn): string | undefined {
  // A browser sends the sign-in cookie along with a form on any site.
  const site = request.headers.get('sec-fetch-site') ?? 'none';
  if (request.method !== 'GET' && site !== 'none' && site !== 'same-origin' && vouched && isSignedIn(request)) {
    throw new Problem('forbidden', 'A page from another origin may not act for a signed-in operator.');
  }

  const user = vouched ? request.user : null;
  if (access === 'operator' && role !== undefined) {
    if (!vouched) throw new Problem('forbidden', 'SAGA_OPERATOR_ROLE is set, but App Service authentication is off.');
    if (!user) throw new Problem('unauthenticated', 'Sign in to do this.');
    const { claims = [], role_typ } = Principal.safeParse(user.claimsPrincipalData).data ?? {};
    const hasRole = claims.some(({ typ, val }) => (typ === 'roles' || typ === role_typ) && val === role);
    if (!hasRole) throw new Problem('forbidden', `This takes the role "${role}".`);
  }
  return user ? user.username || user.id : undefined;
}

function isSignedIn(request: HttpRequest): boolean {
  return request.headers.has('x-ms-client-principal');
}
