import type { Caller } from '@/lib/access/caller';
import { type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import { byShard } from '@/lib/base/db/shards';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { PRESETS } from '@/policy/presets';
import type { PolicyDocument } from '@/policy/schema';
import { versionOf } from './version';

export type NamedPolicy = { name: string; preset: boolean; version: string; document: PolicyDocument };

const FOLLOWED = `
  select policy from teslim.application where id = any($1::text[]) and deleted_at is null
  union select policy from teslim.endpoint where app_id = any($1::text[]) and deleted_at is null and policy is not null`;

async function namesFollowed({ db }: Context, caller: Caller): Promise<string[]> {
  const rows = await byShard(db, [...caller.roles.keys()], String, (own) =>
    db.sql<{ policy: string }>(FOLLOWED, [own]),
  );
  return rows.map(({ policy }) => policy);
}

/** The presets and the stored policies. Of those, a developer sees only what their applications follow. */
async function visiblePolicies(ctx: Context, caller: Caller, only?: string): Promise<NamedPolicy[]> {
  const visible = caller.operator ? undefined : await namesFollowed(ctx, caller);
  const stored = await ctx.db.prisma.policy.findMany({ where: { name: { in: visible, equals: only } } });
  return [
    ...Object.entries(PRESETS).map(([name, document]) => ({ name, preset: true, document })),
    ...stored.map(({ name, document }) => ({ name, preset: false, document: document as PolicyDocument })),
  ]
    .filter(({ name }) => only === undefined || name === only)
    .map((policy) => ({ ...policy, version: versionOf(policy.document) }));
}

export async function readPolicy(ctx: Context, caller: Caller, name: string): Promise<NamedPolicy> {
  const [policy] = await visiblePolicies(ctx, caller, name);
  if (!policy) throw new Refusal('no-policy', { name });
  return policy;
}

/** By name. Half of the list is in the code, so it is paged here. */
export async function listPolicies(ctx: Context, caller: Caller, request: PageRequest): Promise<Page<NamedPolicy>> {
  const policies = (await visiblePolicies(ctx, caller)).sort((a, b) => (a.name < b.name ? -1 : 1));
  return readPage(
    { ...request, order: 'ascending' },
    ({ name }) => name,
    ({ order, past: { gt, lt }, take }) => {
      const rest = policies.filter(({ name }) => (gt === undefined || name > gt) && (lt === undefined || name < lt));
      return Promise.resolve((order === 'asc' ? rest : rest.reverse()).slice(0, take));
    },
  );
}
