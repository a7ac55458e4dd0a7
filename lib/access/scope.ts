import type { Application } from '@/lib/base/db/generated/client';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { mayGrantAccess } from '@/policy/access';
import { type Caller, visibleApplications } from './caller';

/** A caller inside one application that they may see. Every lookup starts from one. */
export type Scope = { caller: Caller; app: Application; readOnly: boolean };

/** Another's application is refused just as one that does not exist, so that nobody can probe for uids. */
export async function scopeFor(ctx: Context, caller: Caller, appIdOrUid: string): Promise<Scope> {
  const found = await ctx.db.prisma.application.findMany({
    where: { ...visibleApplications(caller), OR: [{ id: appIdOrUid }, { uid: appIdOrUid }] },
  });
  const app = found.find(({ id }) => id === appIdOrUid) ?? found[0];
  if (!app) throw new Refusal('no-application', { app: appIdOrUid });
  return scopeOf(caller, app);
}

export function isReadOnlyIn(caller: Caller, appId: string): boolean {
  // No scope allows a change inside an application, or a look at its secrets.
  if (caller.scopes) return true;
  return !caller.operator && caller.roles.get(appId) !== 'developer';
}

/** For an application that was found among those that the caller may see. */
export function scopeOf(caller: Caller, app: Application): Scope {
  return { caller, app, readOnly: isReadOnlyIn(caller, app.id) };
}

export function requireWrite(scope: Scope): void {
  if (scope.readOnly) throw new Refusal('read-only');
}

export function requireGrant({ caller, app }: Scope): void {
  if (mayGrantAccess(caller, caller.roles.get(app.id))) return;
  throw new Refusal('may-not-grant');
}
