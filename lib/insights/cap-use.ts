import type { Scope } from '@/lib/access/scope';
import type { Context } from '@/lib/context';
import { findPolicy } from '@/lib/engine/state/find-policy';
import { type CapLedger, placesAt } from '@/policy/cap';

export type CapUse = { capClass: string; perMinute: number; used: number; delayed: number };

export async function readCapUse(ctx: Context, { app }: Scope): Promise<CapUse[]> {
  const cap = (await findPolicy(ctx.db.prisma, app.policy))?.cap;
  if (!cap) return [];
  const row = await ctx.db.prisma.cap.findUnique({ where: { appId: app.id } });
  return cap.classes.map((capClass) => {
    const { name, perMinute } = capClass;
    const { taken } = placesAt(capClass, (row?.ledger ?? {}) as CapLedger, ctx.clock.now());
    return { capClass: name, perMinute, used: Math.min(taken, perMinute), delayed: Math.max(0, taken - perMinute) };
  });
}
