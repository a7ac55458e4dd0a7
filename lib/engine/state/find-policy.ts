import type { Prisma } from '@/lib/base/db/generated/client';
import { PRESETS } from '@/policy/presets';
import { compilePolicy, type Policy, type PolicyDocument } from '@/policy/schema';
import type { Instant } from '@/policy/time';
import { holdEndsSql } from './hold';

const COMPILED_PRESETS = new Map(Object.entries(PRESETS).map(([name, document]) => [name, compilePolicy(document)]));

/** What `policyRefSql` selects. A preset has no `document`. */
export type PolicyRef = {
  name: string;
  document: PolicyDocument | null;
  since: Instant;
  holdEndsAt?: Instant | 'Infinity' | null;
};

/** A JSON column that names the policy of an application, or of one of its endpoints, given their aliases in a query. */
export function policyRefSql(app: string, endpoint?: string): string {
  const name = endpoint ? `coalesce(${endpoint}.policy, ${app}.policy)` : `${app}.policy`;
  const since = endpoint
    ? `${endpoint}.policy_since, case when ${endpoint}.policy is null then ${app}.policy_since end`
    : `${app}.policy_since`;
  return `(select json_build_object(
      'name', ${name}, 'document', stored.document, 'since', date_part('epoch', greatest(${since}, stored.updated_at)) * 1000
      ${endpoint ? `, 'holdEndsAt', ${holdEndsSql(app)}` : ''})
    from (values (1)) as one left join teslim.policy stored on stored.name = ${name})`;
}

export function policyOf({ name, document, since, holdEndsAt }: PolicyRef): Policy {
  const policy = document ? compilePolicy(document) : COMPILED_PRESETS.get(name);
  if (!policy) throw new Error(`The policy "${name}" is in use but does not exist.`);
  return { ...policy, appliesSince: Math.round(since), holdEndsAt: Number(holdEndsAt ?? 0) };
}

export async function findPolicy(prisma: Prisma.TransactionClient, name: string): Promise<Policy | null> {
  const preset = COMPILED_PRESETS.get(name);
  if (preset) return preset;
  const stored = await prisma.policy.findUnique({ where: { name } });
  return stored && policyOf({ name, document: stored.document as PolicyDocument, since: stored.updatedAt.getTime() });
}

export async function policyOfEndpoint(
  prisma: Prisma.TransactionClient,
  app: { policy: string; policySince: Date },
  endpoint: { policy: string | null; policySince: Date },
): Promise<Policy> {
  const name = endpoint.policy ?? app.policy;
  const policy = await findPolicy(prisma, name);
  if (!policy) throw new Error(`The policy "${name}" is in use but does not exist.`);
  const inherited = endpoint.policy === null ? app.policySince.getTime() : 0;
  return { ...policy, appliesSince: Math.max(policy.appliesSince, endpoint.policySince.getTime(), inherited) };
}
