import type { Caller } from '@/lib/access/caller';
import { type Scope, scopeOf } from '@/lib/access/scope';
import type { Context } from '@/lib/context';
import { OPERATIONAL_APP_ID as id } from '@/policy/operational';

/** An operator's way into the application of the operational webhooks, which is made at its first use. */
export async function operationalScope(ctx: Context, caller: Caller): Promise<Scope> {
  const { application } = ctx.db.prisma;
  const found = await application.findUnique({ where: { id } });
  if (found) return scopeOf(caller, found);
  const now = new Date(ctx.clock.now());
  const times = { policySince: now, createdAt: now, updatedAt: now, deletedAt: now };
  // A sandbox takes plain http, which is how an operator's own services are often reached.
  const data = { id, name: 'Operational webhooks', environment: 'sandbox', policy: 'standard', ...times } as const;
  await application.createMany({ data, skipDuplicates: true });
  return scopeOf(caller, await application.findUniqueOrThrow({ where: { id } }));
}
