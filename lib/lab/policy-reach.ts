import type { Context } from '@/lib/context';
import { CENSUS } from '@/lib/insights/census';
import { versionOf } from '@/lib/policies/version';
import { PRESETS } from '@/policy/presets';
import type { PolicyDocument } from '@/policy/schema';

export type Reach = { name: string; version: string; applications: number; endpoints: number; public: boolean };

// An endpoint with a policy of its own is under its application's too, where that one has a cap.
const REACH = `
  with named as (
    select key as name, null::timestamptz as created_at, value as document from json_each($1::text::json)
    union all select name, created_at, document from teslim.policy
  ), census as materialized (${CENSUS})
  select p.name, p.document,
    (select coalesce(sum(count), 0) from census c where subject = 'application' and c.name = p.name)::int as applications,
    (select coalesce(sum(count), 0) from census c
      where subject = 'endpoint' and (c.name = p.name or (p.document -> 'cap' is not null and app_policy = p.name)))::int as endpoints,
    exists (select from teslim.public_contract c
      where c.policy = p.name and c.policy_created_at is not distinct from p.created_at) as public
  from named p order by p.name`;

/** For every policy, whom a change to it would touch. */
export async function reachOfPolicies({ db }: Context): Promise<Reach[]> {
  const rows = await db.sql<Omit<Reach, 'version'> & { document: PolicyDocument }>(REACH, [JSON.stringify(PRESETS)]);
  return rows.map(({ document, ...reach }) => ({ ...reach, version: versionOf(document) }));
}
