import type { Prisma } from '@/lib/base/db/generated/client';
import { Refusal } from '@/lib/base/errors';
import { isPreset, PRESETS } from '@/policy/presets';

/** Refuses a name that no policy has, and keeps the policy from being deleted until the transaction ends. */
export async function holdPolicy(prisma: Prisma.TransactionClient, name: string): Promise<void> {
  if (isPreset(name)) return;
  const held = await prisma.$queryRaw<unknown[]>`select name from teslim.policy where name = ${name} for key share`;
  if (held.length > 0) return;
  const presets = Object.keys(PRESETS).join(', ');
  throw new Refusal('unknown-policy', { name, presets }).at('policy');
}
