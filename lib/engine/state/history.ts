import type { Sql } from '@/lib/base/db/database';
import { newId } from '@/lib/base/ids';
import type { Instant } from '@/policy/time';

/** A null `actor` is the policy. `detail` holds no secret. */
export type HistoryRow = {
  appId: string;
  endpointId: string;
  at: Instant;
  actor: string | null;
  action: string;
  detail: object;
};

const ADD_HISTORY = `
  insert into teslim.history_entry (id, app_id, endpoint_id, at, actor, action, detail)
  select * from json_to_recordset($1::text::json)
    as entry(id text, "appId" text, "endpointId" text, at timestamptz, actor text, action text, detail jsonb)`;

export async function addHistory(sql: Sql, entries: HistoryRow[]): Promise<void> {
  if (entries.length === 0) return;
  const rows = entries.map((entry) => ({ ...entry, id: newId('hist', entry.at), at: new Date(entry.at) }));
  await sql(ADD_HISTORY, [JSON.stringify(rows)]);
}
