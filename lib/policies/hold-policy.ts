import type { Prisma } from '@/lib/base/db/generated/client';
import { Refusal } from '@/lib/base/errors';
import { isPreset, PRESETS } from '@/policy/presets';

/** Of the policy named $1. On a cluster, a lock on its row would need every node. */
export const POLICY_LOCK = `hashtext('teslim.policy'), hashtext($1)`;

/** Refuses a name that no policy has, and keeps the policy from being deleted until the transaction ends. */
export async function holdPolicy(prisma: Prisma.TransactionClient, name: string): Promise<void> {
  if (isPreset(name)) return;
  await prisma.$queryRawUnsafe(`select from pg_advisory_xact_lock_shared(${POLICY_LOCK})`, name);
  if ((await prisma.policy.count({ where: { name } })) > 0) return;
  const presets = Object.keys(PRESETS).join(', ');
  throw new Refusal('unknown-policy', { name, presets }).at('policy');
}
