import type { Context as Http } from 'hono';
import { authenticate } from '@/lib/access/authenticate';
import { type Caller, operatingIn, requireOperator, requireScope } from '@/lib/access/caller';
import { requireGrant, requireWrite, type Scope, scopeFor } from '@/lib/access/scope';
import { requireSection } from '@/lib/access/sections';
import type { Context } from '@/lib/context';
import { actsAsOperator, EXPECTED_CALLER_HEADER, type KeyScope } from '@/policy/access';
import type { Section } from '@/policy/sections';
import { refuseKeyFromPage } from './cors';

/** Who may call a route, and what its handler is then given. The `app-` levels resolve the path's `{app_id}`. */
export type Granted = {
  public: object;
  'signed-in': { caller: Caller };
  operator: { caller: Caller };
  'app-read': { caller: Caller; scope: Scope };
  /** Also for reading secrets, which read-only access may not. */
  'app-write': { caller: Caller; scope: Scope };
  /** Letting others in, or shutting them out. */
  'app-grant': { caller: Caller; scope: Scope };
  'app-operator': { caller: Caller; scope: Scope };
};

export type Access = keyof Granted;

export async function grant(
  ctx: Context,
  http: Http,
  route: { access: Access; section?: Section; scopes?: readonly KeyScope[] },
  appId: string | undefined,
): Promise<Partial<Granted['app-read']>> {
  const { access } = route;
  if (access === 'public') return {};
  const { req } = http;
  let caller = await authenticate(ctx, {
    authorization: req.header('authorization'),
    cookie: req.header('cookie'),
    origin: req.header('origin'),
    host: req.header('host'),
    expected: req.header(EXPECTED_CALLER_HEADER),
    method: req.method,
  });
  refuseKeyFromPage(ctx.settings, http, caller);
  requireScope(caller, route);
  if (caller.keyApp && actsAsOperator(route)) caller = operatingIn(caller, appId);
  if (access.endsWith('operator')) requireOperator(caller);
  if (route.section) await requireSection(ctx, caller, route.section);
  if (!access.startsWith('app-')) return { caller };
  const scope = await scopeFor(ctx, caller, appId ?? '');
  // An operator who has scopes got this far by one of them.
  if (access !== 'app-read' && !caller.operator) requireWrite(scope);
  if (access === 'app-grant') requireGrant(scope);
  return { caller, scope };
}
