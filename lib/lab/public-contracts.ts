import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { isPreset, PRESETS } from '@/policy/presets';
import type { PolicyDocument } from '@/policy/schema';

type Found = { document: PolicyDocument; policyCreatedAt: Date | null };

async function findDocument({ db }: Context, name: string): Promise<Found | null> {
  const preset = isPreset(name) && PRESETS[name];
  if (preset) return { document: preset, policyCreatedAt: null };
  const stored = await db.prisma.policy.findUnique({ where: { name } });
  return stored && { document: stored.document as PolicyDocument, policyCreatedAt: stored.createdAt };
}

export async function publishContract(ctx: Context, name: string): Promise<void> {
  const found = await findDocument(ctx, name);
  if (!found) throw new Refusal('no-policy', { name });
  const row = { policy: name, policyCreatedAt: found.policyCreatedAt };
  await ctx.db.transaction(({ prisma }) =>
    prisma.publicContract.upsert({ where: { policy: name }, create: row, update: row }),
  );
}

export async function withdrawContract({ db }: Context, name: string): Promise<void> {
  await db.transaction(({ prisma }) => prisma.publicContract.deleteMany({ where: { policy: name } }));
}

/** A private policy and one that does not exist get the same answer. */
export async function readPublicContract(ctx: Context, name: string): Promise<PolicyDocument> {
  const found = await findDocument(ctx, name);
  const where = { policy: name, policyCreatedAt: found?.policyCreatedAt };
  if (found && (await ctx.db.prisma.publicContract.count({ where })) > 0) return found.document;
  throw new Refusal('no-public-contract', { name });
}
