import type { Sql } from '@/lib/base/db/database';
import { addJobsSql, encodeJobs } from '@/lib/base/jobs/add-jobs';
import type { NoticeType } from '@/policy/notices';
import type { Instant } from '@/policy/time';
import { newMessageId } from './message-id';

export type Notice = { appId: string; type: NoticeType; subjectId: string | null; data: object };

const ADD_NOTICES = `
  with added as (
    insert into teslim.outbox (app_id, message_id, kind, event_type, payload, subject_id)
    select "appId", id, 'notice', type, payload, "subjectId"
    from json_to_recordset($1::text::json) as notice("appId" text, id text, type text, payload text, "subjectId" text)
  )
  select ${addJobsSql('$2')} as added`;

/** Call it in the transaction of the change that the notices announce. A worker then publishes them. */
export async function addNotices(sql: Sql, notices: Notice[], now: Instant): Promise<void> {
  if (notices.length === 0) return;
  const rows = notices.map(({ data, ...notice }) => ({
    ...notice,
    id: newMessageId(now),
    payload: JSON.stringify(data),
  }));
  await sql(ADD_NOTICES, [JSON.stringify(rows), encodeJobs([{ task: 'outbox', payload: {} }])]);
}
