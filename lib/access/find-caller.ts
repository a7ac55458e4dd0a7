import type { Sql } from '@/lib/base/db/database';
import { isPassingFault } from '@/lib/base/db/faults';
import type { TokenKind } from '@/lib/base/db/generated/client';
import type { Context } from '@/lib/context';
import { CONNECTED_SESSION_MS, type KeyScope } from '@/policy/access';
import { MINUTE_MS } from '@/policy/time';
import { type Caller, type Maker, NO_MAKER, roleOf, userBelow } from './caller';
import { isStopped } from './settings-key';

type Row = Maker & {
  id: string;
  kind: TokenKind;
  name: string;
  lastUsedAt: Date | null;
  expiresAt: Date | null;
  userId: string | null;
  operator: boolean;
  sessionId: string | null;
  scopes: KeyScope[] | null;
  keyAppId: string | null;
  grants: { appId: string; uid: string | null; readOnly: boolean }[];
};

// One statement, and no cache in front of it: every publish passes here, and a removal must hold from the next request.
const selectBy = (column: 'id' | 'hash'): string => `
  select t.id, t.kind::text, coalesce(u.email, t.name) as name, t.last_used_at as "lastUsedAt", u.id as "userId",
    t.expires_at as "expiresAt", t.maker_user_id as "makerUserId", t.maker_key_id as "makerKeyId",
    t.maker_setting as "makerSetting", t.maker_operator_ids as "makerOperatorIds",
    coalesce(u.operator, t.kind = 'key' and t.app_id is null and t.key_app_id is null) as operator,
    t.session_id as "sessionId", t.key_app_id as "keyAppId",
    case when u.operator and u.read_only then array['read'] else nullif(t.scopes, '{}') end as scopes,
    array(
      select json_build_object('appId', a.id, 'uid', a.uid, 'readOnly', g.read_only)
      from (
        select coalesce(t.app_id, t.key_app_id) as app_id, t.read_only
        union all
        select m.app_id, m.read_only from teslim.member m where m.user_id = t.user_id
      ) g
      join teslim.application a on a.id = g.app_id and a.deleted_at is null
    ) as grants
  from teslim.token t
  left join teslim.account u on u.id = t.user_id
  where t.${column} = $1 and (t.expires_at is null or t.expires_at > $2)
    and (u.identity is null or t.created_at > $3)`;

const SELECT = { id: selectBy('id'), hash: selectBy('hash') };
const KINDS = { session: 'user', key: 'key', portal: 'visitor' } as const;

function asMaker(row: Row): Maker {
  // What is made in a sign-in that a link began ends with the link's maker too.
  return row.userId ? userBelow(row, row.userId) : { ...NO_MAKER, makerKeyId: row.id, makerSetting: row.makerSetting };
}

async function findRow(ctx: Context, sql: Sql, by: 'id' | 'hash', value: string): Promise<Row | null> {
  const now = ctx.clock.now();
  const [row] = await sql<Row>(SELECT[by], [value, new Date(now), new Date(now - CONNECTED_SESSION_MS)]);
  if (!row || isStopped(ctx.settings, row)) return null;
  // A token goes with its application, also while that is still being purged.
  return row.userId || row.operator || row.grants.length > 0 ? row : null;
}

function callerOf(row: Row): Caller {
  return {
    kind: KINDS[row.kind],
    id: row.userId ?? row.id,
    name: row.name,
    tokenId: row.id,
    sessionId: row.userId ? row.id : row.sessionId,
    operator: row.operator,
    scopes: row.scopes,
    keyApp: row.keyAppId === null ? null : { id: row.keyAppId, uid: row.grants[0]?.uid ?? null },
    roles: new Map(row.grants.map((grant) => [grant.appId, roleOf(grant)])),
    maker: asMaker(row),
    keyExpiresAt: row.userId ? null : row.expiresAt,
  };
}

/** The caller behind a token row, as their roles stand now. */
export async function findCaller(ctx: Context, by: 'id' | 'hash', value: string): Promise<Caller | null> {
  const row = await findRow(ctx, ctx.db.sql, by, value);
  if (!row) return null;
  const now = ctx.clock.now();
  const isListed = row.kind !== 'session' || Boolean(row.makerUserId ?? row.makerKeyId ?? row.makerSetting);
  if (isListed && now - (row.lastUsedAt?.getTime() ?? 0) >= MINUTE_MS) {
    await ctx.db
      .sql('update teslim.token set last_used_at = $2 where id = $1', [row.id, new Date(now)])
      .catch((error: unknown) => {
        // Reads, and the metrics that name the fault, go on while the database takes no writes.
        if (!isPassingFault(error)) throw error;
      });
  }
  return callerOf(row);
}

/** The caller behind a token row, as a transaction sees them. */
export async function findCallerIn(ctx: Context, sql: Sql, tokenId: string): Promise<Caller | null> {
  const row = await findRow(ctx, sql, 'id', tokenId);
  return row && callerOf(row);
}

/** The same caller as a transaction now sees them, or null if they have been shut out since their request began. */
export async function findCallerAgain(ctx: Context, sql: Sql, caller: Caller): Promise<Caller | null> {
  return caller.tokenId ? findCallerIn(ctx, sql, caller.tokenId) : caller;
}
