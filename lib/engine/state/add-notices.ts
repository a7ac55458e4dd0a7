import type { Sql } from '@/lib/base/db/database';
import { appIdsOf } from '@/lib/base/db/shards';
import { addJobsSql, encodeJobs } from '@/lib/base/jobs/add-jobs';
import type { NoticeType } from '@/policy/notices';
import { OPERATIONAL_APP_ID } from '@/policy/operational';
import type { Instant } from '@/policy/time';
import { newMessageId } from './message-id';
import { addEvents, addEventsSql, encodeEvents, type OperationalEvent } from './operational-events';

export type Notice = { appId: string; type: NoticeType; subjectId: string | null; data: object };

const ADD_NOTICES = `
  with added as (
    insert into teslim.outbox (app_id, message_id, kind, event_type, payload, subject_id)
    select "appId", id, 'notice', type, payload, "subjectId"
    from json_to_recordset($1::text::json) as notice("appId" text, id text, type text, payload text, "subjectId" text)
  ), events as (${addEventsSql('$3', '$4')})
  select ${addJobsSql('$2')} as added`;

/**
 * Call it in the transaction of the change that the notices announce. A worker then publishes them, and each as an
 * operational webhook too, after the change's other `events`.
 */
export async function addNotices(
  sql: Sql,
  notices: Notice[],
  now: Instant,
  events: OperationalEvent[] = [],
): Promise<void> {
  const rows = notices
    .filter(({ appId }) => appId !== OPERATIONAL_APP_ID)
    .map(({ data, ...notice }) => ({ ...notice, id: newMessageId(now), payload: JSON.stringify(data) }));
  if (rows.length === 0) return addEvents(sql, events, now);
  const copies = notices.map(({ subjectId, ...notice }) => ({ ...notice, endpointId: subjectId }));
  await sql(ADD_NOTICES, [
    JSON.stringify(rows),
    encodeJobs([{ task: 'outbox', payload: {} }]),
    encodeEvents([...events, ...copies], now),
    appIdsOf([...events, ...notices]),
  ]);
}
