import type { Sql } from '@/lib/base/db/database';
import { appIdsOf, inShard } from '@/lib/base/db/shards';
import { addJobsSql, encodeJobs } from '@/lib/base/jobs/add-jobs';
import { OPERATIONAL_APP_ID, type OperationalType } from '@/policy/operational';
import type { Instant } from '@/policy/time';
import type { EndpointKey } from './lock';
import { newMessageId } from './message-id';

/** The ids of what it is about become part of `data`, with the uids that they have at that moment. */
export type OperationalEvent = {
  type: OperationalType;
  appId: string;
  endpointId?: string | null;
  msgId?: string;
  /** Packed. Unless `data` has a `lastAttempt`, it gets this delivery's. */
  deliveryId?: string | null;
  data?: object;
};

const OUTBOX_JOB = encodeJobs([{ task: 'outbox', payload: {} }]);

// The attempt's id is still packed, and lib/engine/publish/operational.ts spells it.
const lastAttemptSql = (appIds: string): string => `(
  select jsonb_build_object('lastAttempt', jsonb_build_object('id', id, 'responseStatusCode', coalesce(status_code, 0), 'timestamp', at))
  from teslim.separate_attempt where app_id = event."appId" and delivery_id = "deliveryId" and ${inShard(appIds)}
  order by id desc limit 1)`;

/**
 * A statement that puts the events of `encodeEvents` into the outbox, for the `with` of one that runs anyway.
 * With no operational endpoint, it ends after one look. The mention of `worker` keeps `job` on a cluster's coordinator.
 */
export const addEventsSql = (parameter: string, appIds: string): string => `
  insert into teslim.outbox (app_id, message_id, kind, event_type, payload)
  with job as materialized (
    select case when ${parameter}::text <> '[]' and teslim.may_have_endpoints('${OPERATIONAL_APP_ID}')
      then ${addJobsSql(`'${OUTBOX_JOB}'`)} > 0 end as added
    where not exists (select from teslim.worker limit 0)
  )
  select '${OPERATIONAL_APP_ID}', id, 'message', type, (
    jsonb_build_object('appId', "appId", 'appUid', (select uid from teslim.application where id = event."appId"))
    || case when "msgId" is not null then jsonb_build_object('endpointId', "endpointId", 'msgId', "msgId",
        'msgEventId', (select event_id from teslim.message where app_id = event."appId" and id = "msgId" and ${inShard(appIds)}))
      when "endpointId" is not null then jsonb_build_object('endpointId', "endpointId",
        'endpointUid', (select uid from teslim.endpoint where app_id = event."appId" and id = "endpointId" and ${inShard(appIds)}))
      else '{}' end
    || coalesce(data, ${lastAttemptSql(appIds)}, '{}'))::text
  from json_to_recordset(${parameter}::text::json)
    as event(id text, type text, "appId" text, "endpointId" text, "msgId" text, "deliveryId" uuid, data jsonb)
  where (select added from job)`;

/** What happens to an operational endpoint sets off no event, so nothing loops. */
export function encodeEvents(events: OperationalEvent[], now: Instant): string {
  const ofCustomers = events.filter(({ appId }) => appId !== OPERATIONAL_APP_ID);
  return JSON.stringify(ofCustomers.map((event) => ({ ...event, id: newMessageId(now) })));
}

const ADD_EVENTS = addEventsSql('$1', '$2');

/** Call it in the transaction of the change. */
export async function addEvents(sql: Sql, events: OperationalEvent[], now: Instant): Promise<void> {
  if (events.length > 0) await sql(ADD_EVENTS, [encodeEvents(events, now), appIdsOf(events)]);
}

const toldOf = new WeakMap<Sql, Set<string>>();

/** The event of an edit. A transaction that creates or changes an endpoint in several steps gets one, at the first. */
export function editEvents(
  sql: Sql,
  type: 'endpoint.created' | 'endpoint.updated',
  { appId, id }: EndpointKey,
): OperationalEvent[] {
  const told = toldOf.get(sql) ?? new Set();
  if (told.has(id)) return [];
  toldOf.set(sql, told.add(id));
  return [{ type, appId, endpointId: id }];
}
