import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { isPreset } from '@/policy/presets';
import { POLICY_LOCK } from './hold-policy';

export async function deletePolicy(ctx: Context, name: string): Promise<void> {
  if (isPreset(name)) throw new Refusal('preset-not-deletable', { name });
  if (name === ctx.settings.defaultPolicy) throw new Refusal('default-policy', { name });
  await ctx.db.transaction(async ({ prisma, sql }) => {
    // Waits for whoever is assigning it just now.
    await sql(`select from pg_advisory_xact_lock(${POLICY_LOCK})`, [name]);
    const { count } = await prisma.policy.deleteMany({ where: { name } });
    if (count === 0) throw new Refusal('no-policy', { name });
    const following = { policy: name, deletedAt: null };
    const applications = await prisma.application.count({ where: following });
    const endpoints = await prisma.endpoint.count({ where: following });
    if (applications + endpoints === 0) return;
    throw new Refusal('policy-in-use', { name, applications, endpoints });
  });
}
