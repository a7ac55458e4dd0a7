import type { Count } from '@/lib/base/db/count';
import type { Database } from '@/lib/base/db/database';
import { inShard } from '@/lib/base/db/shards';
import type { EndpointKey } from '@/lib/engine/state/lock';
import { inRange } from '@/lib/engine/state/ranges';
import { sendableSql } from '@/lib/messages/sendable';
import { type DeliveryFilter, idRange, isWithin } from './filter';
import { type Condition, judge, type Judged, JUDGED_APPS } from './judge';
import { withinOneLook } from './match-payloads';
import { candidatesFor, type Order } from './merge-endpoints';
import { findNamed } from './search';
import { unwantedAmong } from './unwanted';

export const MISSED_STATUSES = ['dead', 'skipped', 'dropped'] as const;

/** Each delivery that is counted costs several lookups, so a caller has to ask for more than the first figure. */
export const COUNTED = 1000;
export const MOST_COUNTED = 20_000;

/**
 * Whether the message of delivery `d` is still missed at its endpoint, and not yet sent by the recovery in `parameter`.
 * The endpoint is compared inside the aggregate, so that the index on messages is the only one that can serve.
 */
export const stillMissedSql = (parameter: string, appIds: string): string => `
  d.kind = 'message' and (
    select bool_or(o.status in ('pending', 'succeeded') or o.had_arrived or o.recovery_id = ${parameter}::text
      or o.last_result = 'script-cancelled' and o.id >= d.id) filter (where o.endpoint_id = d.endpoint_id) is not true
    from teslim.delivery o where o.message_id = d.message_id and ${inShard(appIds)}
  ) and (
    select ${sendableSql('m')} from teslim.message m where m.app_id = d.app_id and m.id = d.message_id and ${inShard(appIds)}
  )`;

export const STILL_MISSED: Condition = { sql: stillMissedSql('null', JUDGED_APPS), values: [] };

/** Whether no later delivery has sent the message of delivery `d` to its endpoint. */
export const isLatestSql = (appIds: string): string => `(
  select bool_or(o.endpoint_id = d.endpoint_id and o.id > d.id) from teslim.delivery o
  where o.message_id = d.message_id and ${inShard(appIds)}
) is not true`;

/** Whether an endpoint has a dead, skipped or dropped delivery past a packed id. All are SQL expressions. */
export const hasFailuresSql = (endpointId: string, pastId: string, appIds: string): string => `exists (
  select from unnest('{${MISSED_STATUSES.join()}}'::teslim.delivery_status[]) v, lateral (
    select from teslim.finished_delivery d where ${inRange('d', endpointId, 'list')} and d.status = v and d.id > ${pastId}
      and ${inShard(appIds)}
    order by d.id limit 1
  ) failed
)`;

/** A filter narrowed to failed deliveries. Null if it admits none. */
export function failedOnly(filter: DeliveryFilter): DeliveryFilter | null {
  const statuses = MISSED_STATUSES.filter((status) => !filter.statuses?.length || filter.statuses.includes(status));
  return statuses.length > 0 ? { ...filter, statuses } : null;
}

/** `unwanted`: it would match, but that its endpoint's filter now turns its message away. */
type MissedVerdict = Judged & { unwanted: boolean };

/** Says of each of these failed deliveries, in order, whether it passes the filter and Recover would send its message. */
export async function judgeMissed(
  db: Database,
  appId: string,
  ids: string[],
  order: Order,
  filter: DeliveryFilter,
): Promise<MissedVerdict[]> {
  const judged = await judge(db, appId, ids, order, filter, STILL_MISSED);
  const verdicts = await withinOneLook(db, appId, judged);
  const missed = verdicts.filter(({ matches }) => matches);
  const turnedAway = await unwantedAmong(db, appId, missed);
  return verdicts.map((verdict) => {
    const unwanted = turnedAway.has(verdict);
    return { ...verdict, matches: verdict.matches && !unwanted, unwanted };
  });
}

type Stretch = { order: Order; limit: number; cursor?: string };

/** What was looked at, and the last of it, unless there is no other. */
type Looked = { verdicts: MissedVerdict[]; stoppedAt: string | null };

async function look(
  db: Database,
  { appId, id: endpointId }: EndpointKey,
  asked: DeliveryFilter,
  { order, limit, cursor }: Stretch,
): Promise<Looked> {
  const filter = failedOnly(asked);
  if (!filter) return { verdicts: [], stoppedAt: null };
  const { from, to } = idRange('dlv', filter);
  const ids = await candidatesFor(db, appId, [endpointId], filter, { from: cursor || from, to, order, limit });
  const verdicts = await judgeMissed(db, appId, ids, order, filter);
  const cut = verdicts.findIndex(({ matches }) => matches === null);
  if (cut < 0) return { verdicts, stoppedAt: ids[limit - 1] ?? null };
  return { verdicts: verdicts.slice(0, cut), stoppedAt: verdicts[cut - 1]?.id ?? null };
}

/**
 * Looks at `limit` of an endpoint's failed deliveries, and gives one for each message to send. An ascending look may
 * go on from a `cursor`, which is where the one before stopped.
 */
export async function findMissed(
  db: Database,
  endpoint: EndpointKey,
  filter: DeliveryFilter,
  stretch: Stretch,
): Promise<{ ids: string[]; stoppedAt: string | null }> {
  const { verdicts, stoppedAt } = await look(db, endpoint, filter, stretch);
  const byMessage = new Map(verdicts.filter(({ matches }) => matches).map(({ messageId, id }) => [messageId, id]));
  return { ids: [...byMessage.values()], stoppedAt };
}

/** Counts among the newest `limit` failed deliveries and, as the list does, any that a search names. */
export async function countMissed(
  db: Database,
  endpoint: EndpointKey,
  asked: DeliveryFilter,
  limit = COUNTED,
): Promise<Count & { unwanted: number }> {
  const { verdicts, stoppedAt } = await look(db, endpoint, asked, { order: 'desc', limit });
  const filter = failedOnly(asked);
  if (stoppedAt && filter?.text) {
    const rest = { from: idRange('dlv', filter).from, to: stoppedAt };
    const named = (await findNamed(db, endpoint.appId, filter.text)).filter(
      (row) => row.endpointId === endpoint.id && isWithin(rest, row.id),
    );
    verdicts.push(
      ...(await judgeMissed(
        db,
        endpoint.appId,
        named.map(({ id }) => id),
        'desc',
        filter,
      )),
    );
  }
  const messagesThat = (are: 'matches' | 'unwanted'): number =>
    new Set(verdicts.filter((verdict) => verdict[are]).map(({ messageId }) => messageId)).size;
  return { count: messagesThat('matches'), exact: stoppedAt === null, unwanted: messagesThat('unwanted') };
}
