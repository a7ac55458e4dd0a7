import type { Sql } from '@/lib/base/db/database';
import { policyOf, type PolicyRef, policyRefSql } from '@/lib/engine/state/find-policy';
import type { Filter } from '@/policy/filter';
import type { Policy } from '@/policy/schema';

/** An application, with all that publishing needs to know of its endpoints. */
export type Audience = {
  appId: string;
  policy: Policy;
  endpoints: (Filter & { id: string; ownPolicy: PolicyRef | null })[];
};

/** By each id or uid that was asked for and belongs to an application. */
export type Audiences = Map<string, Audience>;

type Row = Omit<Audience, 'policy'> & { name: string; policy: PolicyRef };

const findSql = (shown: string): string => `
  select asked.name, app.id as "appId", ${policyRefSql('app')} as policy, coalesce((
    select json_agg(json_build_object(
      'id', endpoint.id, 'filterTypes', endpoint.filter_types, 'channels', endpoint.channels, 'payloadFilter', endpoint.payload_filter,
      'ownPolicy', case when endpoint.policy is not null then ${policyRefSql('app', 'endpoint')} end))
    from teslim.endpoint where endpoint.app_id = app.id and endpoint.deleted_at is null
  ), '[]') as endpoints
  from unnest($1::text[]) as asked(name), lateral (
    select * from teslim.application where (id = asked.name or uid = asked.name) and ${shown}
    order by id = asked.name desc limit 1
  ) as app`;

const FIND_AUDIENCES = findSql('deleted_at is null');
const FIND_OPERATIONAL = findSql('true');

export async function findAudiences(sql: Sql, names: string[], { operational = false } = {}): Promise<Audiences> {
  const rows = await sql<Row>(operational ? FIND_OPERATIONAL : FIND_AUDIENCES, [[...new Set(names)]]);
  return new Map(
    rows.map(({ name, appId, policy, endpoints }) => [name, { appId, policy: policyOf(policy), endpoints }]),
  );
}
