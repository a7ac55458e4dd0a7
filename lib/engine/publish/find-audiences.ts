import type { Database, Sql } from '@/lib/base/db/database';
import { byShard, inShard } from '@/lib/base/db/shards';
import { type ApplicationIds, namedApplicationSql } from '@/lib/engine/state/application-ids';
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
    from teslim.endpoint where endpoint.app_id = app.id and endpoint.deleted_at is null and ${inShard('$2', 'endpoint.app_id')}
  ), '[]') as endpoints
  from unnest($1::text[]) as asked(name), lateral (${namedApplicationSql('asked.name', shown)}) as app`;

const FIND_AUDIENCES = findSql('deleted_at is null');
const FIND_OPERATIONAL = findSql('true');

function audiencesOf(rows: Row[]): Audiences {
  return new Map(
    rows.map(({ name, appId, policy, endpoints }) => [name, { appId, policy: policyOf(policy), endpoints }]),
  );
}

/** For applications of one shard, by their ids. */
export async function findAudiences(sql: Sql, appIds: string[], { operational = false } = {}): Promise<Audiences> {
  if (appIds.length === 0) return new Map();
  const distinct = [...new Set(appIds)];
  return audiencesOf(await sql<Row>(operational ? FIND_OPERATIONAL : FIND_AUDIENCES, [distinct, distinct]));
}

/** For any applications, by their ids or uids. `ids` is what `withApplicationIds` gave. */
export async function findNamedAudiences(
  db: Database,
  names: string[],
  ids: ApplicationIds | null,
): Promise<Audiences> {
  if (!ids) return audiencesOf(await db.sql<Row>(FIND_AUDIENCES, [[...new Set(names)], []]));
  const byId = new Map(
    await byShard(db, [...ids.values()], String, async (some) => [...(await findAudiences(db.sql, some))]),
  );
  return new Map(
    [...ids].flatMap(([name, id]) => {
      const audience = byId.get(id);
      return audience?.appId === id ? [[name, audience]] : [];
    }),
  );
}
