import type { Context } from '@/lib/context';
import type { TokenKind } from '@/lib/db/generated/client';
import { MINUTE_MS } from '@/policy/time';
import { type Caller, roleOf } from './caller';

type Row = {
  id: string;
  kind: TokenKind;
  name: string;
  lastUsedAt: Date | null;
  userId: string | null;
  operator: boolean;
  grants: { appId: string; readOnly: boolean }[];
};

// One statement, and no cache in front of it: every publish passes here, and a removal must hold from the next request.
const selectBy = (column: 'id' | 'hash'): string => `
  select t.id, t.kind, coalesce(u.email, t.name) as name, t.last_used_at as "lastUsedAt", u.id as "userId",
    coalesce(u.operator, t.kind = 'key' and t.app_id is null) as operator,
    array(
      select json_build_object('appId', a.id, 'readOnly', g.read_only)
      from (
        select t.app_id, t.read_only
        union all
        select m.app_id, m.read_only from teslim.member m where m.user_id = t.user_id
      ) g
      join teslim.application a on a.id = g.app_id and a.deleted_at is null
    ) as grants
  from teslim.token t
  left join teslim.account u on u.id = t.user_id
  where t.${column} = $1 and (t.expires_at is null or t.expires_at > $2)`;

const SELECT = { id: selectBy('id'), hash: selectBy('hash') };
const KINDS = { session: 'user', key: 'key', portal: 'visitor' } as const;

/** The caller behind a token row, as their roles stand now. */
export async function findCaller(ctx: Context, by: 'id' | 'hash', value: string): Promise<Caller | null> {
  const now = new Date(ctx.clock.now());
  const [row] = await ctx.db.sql<Row>(SELECT[by], [value, now]);
  if (!row) return null;
  // A token goes with its application, also while that is still being purged.
  if (!row.userId && !row.operator && row.grants.length === 0) return null;

  if (row.kind === 'key' && now.getTime() - (row.lastUsedAt?.getTime() ?? 0) >= MINUTE_MS) {
    await ctx.db.sql('update teslim.token set last_used_at = $2 where id = $1', [row.id, now]);
  }
  return {
    kind: KINDS[row.kind],
    id: row.userId ?? row.id,
    name: row.name,
    tokenId: row.id,
    operator: row.operator,
    roles: new Map(row.grants.map((grant) => [grant.appId, roleOf(grant)])),
  };
}
