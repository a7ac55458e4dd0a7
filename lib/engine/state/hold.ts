import type { Sql } from '@/lib/base/db/database';
import type { Instant } from '@/policy/time';

// A hold is no part of any lane's row, so one write holds every endpoint at once, also one that is made later.
// Lanes read when it ends along with their policy: at infinity while it is on, and afterwards when it was lifted.

const SETTING = 'hold-ends-at';

/**
 * An `Instant`, the text "Infinity" in JSON, or null. The part for all applications is read once for a whole statement.
 * It spares the hidden application of the operator's own webhooks, which is marked as deleted.
 */
export function holdEndsSql(app: string): string {
  return `greatest(round(date_part('epoch', ${app}.hold_ends_at) * 1000),
    case when ${app}.deleted_at is null then (select value::float8 from teslim.setting where name = '${SETTING}') end)`;
}

const IS_ON_HOLD = `select from teslim.application app where id = $1 and ${holdEndsSql('app')} = 'Infinity'`;

export async function isApplicationOnHold(sql: Sql, appId: string): Promise<boolean> {
  return (await sql(IS_ON_HOLD, [appId])).length > 0;
}

const SET_OWN = 'update teslim.application set hold_ends_at = to_timestamp($2::float8 / 1000) where id = $1';

const SET_ALL = `
  insert into teslim.setting (name, value) values ('${SETTING}', $1) on conflict (name) do update set value = excluded.value`;

/** Of one application's own hold or, with null, of the one over all. */
export async function setHoldEnd(sql: Sql, appId: string | null, endsAt: Instant): Promise<void> {
  await (appId === null ? sql(SET_ALL, [String(endsAt)]) : sql(SET_OWN, [appId, endsAt]));
}
