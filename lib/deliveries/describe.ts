import type { Scope } from '@/lib/access/scope';
import { byIndex } from '@/lib/base/db/planning';
import { inShard, onlyApp } from '@/lib/base/db/shards';
import { spellId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import type { HookAnswer } from '@/lib/engine/record/entry';
import { bringOverNamed } from '@/lib/upgrade/bring-over';
import { type DeadReason, type SkipReason, waitingFor, type WaitingFor } from '@/policy/delivery';
import { type Highlight, highlightsOf, type HighlightValue } from '@/policy/highlights';
import { type Cause, CAUSES } from '@/policy/outcome';
import { nextAttemptAt } from '@/policy/plan';
import { maxAttempts } from '@/policy/retry';
import type { Instant } from '@/policy/time';
import { describeCall, type HookCall } from './describe-hook-call';
import { noSuchDelivery } from './find';
import { readInFlight } from './in-flight';
import { type Delivery, readDeliveries } from './read-rows';
import { asPending, type PlacedDelivery, readStandings, type Standing, withPlaces } from './standing';

type Link = Pick<Delivery, 'id' | 'origin' | 'status' | 'attemptCount' | 'createdAt'>;

type StatusDetail = {
  nextAttemptAt: Instant | null;
  waitingFor: WaitingFor | null;
  deadReason: DeadReason | null;
  skipReason: SkipReason | null;
  capClass: string | null;
};

export type DescribedDelivery = PlacedDelivery &
  StatusDetail & {
    msgId: string;
    eventId: string | null;
    endpointUrl: string;
    highlights: HighlightValue[];
    maxAttempts: number;
    lastStatusCode: number | null;
    lastError: Cause | null;
    sentAgainAs: Link | null;
    erased: boolean;
    retractedAt: Date | null;
    inFlight: boolean;
    arrived: boolean;
    endpointDisabled: boolean;
    hookCall: HookCall | null;
  };

// A page of 250 is parsed on the thread that also serves publishes.
const HIGHLIGHTED_BYTES = 128 * 1024;

const READ_MESSAGES = `
  select m.id, m.event_id as "eventId", m.payload is null as erased, m.retracted_at as "retractedAt",
    m.hook_answer as "hookAnswer", t.highlights,
    case when t.name is not null and octet_length(m.payload) <= ${HIGHLIGHTED_BYTES} then m.payload end as payload
  from teslim.message m left join teslim.event_type t on t.name = m.event_type and t.highlights <> '[]'
  where m.app_id = $1 and m.id = any($2::text[])`;

// Only what was made by hand can follow a delivery, so the other endpoints' deliveries of a message are not fetched.
const READ_LATER = `
  select id, origin, status, attempt_count as "attemptCount", created_at as "createdAt", message_id as "messageId", endpoint_id as "endpointId"
  from teslim.delivery where message_id = any($1::text[]) and origin <> 'publish' and ${inShard(onlyApp('$2'))}`;

type MessageRow = {
  id: string;
  eventId: string | null;
  erased: boolean;
  retractedAt: Date | null;
  hookAnswer: HookAnswer | null;
  highlights: Highlight[] | null;
  payload: string | null;
};

function statusDetail(delivery: PlacedDelivery, standing: Standing, now: Instant): StatusDetail {
  const { policy, health, pace } = standing;
  const { status, reason } = delivery;
  const pending = asPending(delivery);
  const waiting = pending && waitingFor(policy, health, pending, { now, throttled: pace.throttleRate !== null });
  return {
    waitingFor: waiting,
    nextAttemptAt: pending && nextAttemptAt(policy, health, pending, now),
    deadReason: status === 'dead' ? (reason as DeadReason) : null,
    skipReason: status === 'skipped' ? (reason as SkipReason) : null,
    capClass: status === 'dropped' ? reason : null,
  };
}

/** These deliveries as a list shows them, in the order given. Any that has just been deleted is left out. */
export async function describeDeliveries(ctx: Context, scope: Scope, ids: string[]): Promise<DescribedDelivery[]> {
  const { sql } = ctx.db;
  const deliveries = await readDeliveries(sql, scope.app.id, ids);
  deliveries.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
  const messageIds = deliveries.map(({ messageId }) => messageId);
  const [standings, messageRows, later] = await Promise.all([
    readStandings(
      ctx,
      scope.app.id,
      deliveries.map(({ endpointId }) => endpointId),
    ),
    sql<MessageRow>(READ_MESSAGES, [scope.app.id, messageIds]),
    byIndex(ctx.db)<Link & Pick<Delivery, 'messageId' | 'endpointId'>>(READ_LATER, [messageIds, scope.app.id]),
  ]);
  const messages = new Map(
    messageRows.map(({ id, payload, highlights, ...row }) => [
      id,
      { ...row, highlights: payload && highlights ? highlightsOf(payload, highlights) : [] },
    ]),
  );
  for (const row of later) row.id = spellId('dlv', row.id);
  later.sort((a, b) => (a.id < b.id ? 1 : -1));
  const inFlight = await readInFlight(ctx, standings, deliveries);
  const placed = await withPlaces(ctx, standings, deliveries);
  const now = ctx.clock.now();

  return placed.flatMap((delivery) => {
    const { id, messageId, endpointId, kind, status, attemptCount, lastResult } = delivery;
    const standing = standings.get(endpointId);
    const message = messages.get(messageId);
    if (!standing || !message) return [];
    const lastError = CAUSES.find((cause) => cause === lastResult) ?? null;
    const copies = later.filter((row) => row.messageId === messageId && row.endpointId === endpointId);
    return {
      ...delivery,
      ...message,
      ...statusDetail(delivery, standing, now),
      msgId: messageId,
      endpointUrl: standing.url,
      // The policy may have been changed to one with fewer attempts than were made.
      maxAttempts: Math.max(
        delivery.attemptsBefore + (delivery.policyAttempts ?? maxAttempts(standing.policy, kind)),
        attemptCount + (status === 'pending' ? 1 : 0),
      ),
      lastStatusCode: lastResult && !lastError ? Number(lastResult) : null,
      lastError,
      sentAgainAs: copies.find((row) => row.id > id) ?? null,
      inFlight: status === 'pending' && inFlight.has(id),
      arrived: delivery.hadArrived || [delivery, ...copies].some((row) => row.status === 'succeeded'),
      endpointDisabled: standing.health.disabled !== null,
      hookCall: message.hookAnswer && describeCall(message.hookAnswer, delivery),
    };
  });
}

export async function describeDelivery(ctx: Context, scope: Scope, id: string): Promise<DescribedDelivery> {
  await bringOverNamed(ctx, scope.app.id, id);
  const [delivery] = await describeDeliveries(ctx, scope, [id]);
  if (!delivery) throw noSuchDelivery(id);
  return delivery;
}
