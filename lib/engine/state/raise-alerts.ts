import type { Sql } from '@/lib/base/db/database';
import { newId } from '@/lib/base/ids';
import { addJobsSql, encodeJobs } from '@/lib/base/jobs/add-jobs';
import type { AlertFacts } from '@/policy/alerts/facts';
import { OPERATIONAL_APP_ID } from '@/policy/operational';
import type { Instant } from '@/policy/time';

export type Alert = { appId: string; facts: AlertFacts };

const RAISE = `
  with raised as (
    insert into teslim.alert_event (id, app_id, facts)
    select * from json_to_recordset($1::text::json) as alert(id text, "appId" text, facts jsonb)
  )
  select ${addJobsSql('$2')} as added`;

/** Call it in the transaction of the change. A job then finds the channels that want to hear of it. */
export async function raiseAlerts(sql: Sql, alerts: Alert[], now: Instant): Promise<void> {
  if (alerts.length === 0) return;
  const rows = alerts
    .filter(({ appId }) => appId !== OPERATIONAL_APP_ID)
    .map((alert) => ({ ...alert, id: newId('aev', now) }));
  await sql(RAISE, [JSON.stringify(rows), encodeJobs([{ task: 'alerts', payload: {} }])]);
}
