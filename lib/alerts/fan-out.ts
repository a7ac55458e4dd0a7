import { decodeTime } from 'ulid';
import type { Transaction } from '@/lib/base/db/database';
import { appIdsOf } from '@/lib/base/db/shards';
import { addJobs } from '@/lib/base/jobs/add-jobs';
import { oneAtATime, perContext } from '@/lib/base/per-context';
import type { Context } from '@/lib/context';
import { liveTraffic } from '@/lib/engine/state/live-traffic';
import { afterDefaultMail, DEFAULT_MAIL_TRIGGERS, wants } from '@/policy/alerts/audience';
import type { AlertFacts } from '@/policy/alerts/facts';
import { addDefaultMail } from './default-mail';

// Each may become a row for every channel of its application and of the operator.
export const PAGE_EVENTS = 200;

// One worker at a time, so that a channel never hears of a recovery before the failure.
const TAKE_TURN = `select count(*)::int from pg_advisory_xact_lock(hashtext('teslim.alert_event'))`;

// The next applications after $1 that have events share a page, each with its oldest.
const NEXT_PAGE = `
  with recursive next as (
    (select app_id from teslim.alert_event where app_id > $1 order by app_id limit 1)
    union all
    select (select app_id from teslim.alert_event where app_id > next.app_id order by app_id limit 1) from next where app_id is not null
  ), apps as (select app_id from next where app_id is not null limit ${PAGE_EVENTS})
  select oldest.id, apps.app_id as "appId", facts from apps, lateral (
    select id, facts from teslim.alert_event where app_id = apps.app_id
    order by id limit ${PAGE_EVENTS} / (select count(*) from apps)
  ) as oldest order by oldest.id`;

const DELETE_EVENTS = 'delete from teslim.alert_event where app_id = any($1::text[]) and id = any($2::text[])';

const ADD_WAITING = `
  insert into teslim.waiting_alert (channel_id, app_id, trigger, facts, raised_at)
  select channel_id, "appId", facts ->> 'trigger', facts, "raisedAt"
  from json_to_recordset($1::text::json) as event(id text, "appId" text, facts jsonb, "raisedAt" timestamptz, "channelIds" text[]),
    unnest("channelIds") as channel_id
  order by event.id collate "C"`;

const LOCK_CHANNELS = `
  select id, app_id as "appId", triggers, recipient, unresolved from teslim.alert_channel c
  where (app_id is null or app_id = any($1)) and refused_at is null and (recipient is null or app_id = any($2))
  order by id for no key update`;

const SAVE_UNRESOLVED = `
  update teslim.alert_channel set unresolved = next.unresolved
  from json_to_recordset($1::text::json) as next(id text, unresolved text[]) where alert_channel.id = next.id`;

type AlertEvent = { id: string; appId: string; facts: AlertFacts };
type Channel = { id: string; appId: string | null; triggers: string[]; recipient: string | null; unresolved: string[] };

/** The channels that may hear of these events. */
async function lockChannels(ctx: Context, tx: Transaction, events: AlertEvent[]): Promise<Channel[]> {
  const mailed = await addDefaultMail(
    ctx,
    tx,
    appIdsOf(events.filter(({ facts }) => wants(DEFAULT_MAIL_TRIGGERS, facts))),
  );
  const channels = await tx.sql<Channel>(LOCK_CHANNELS, [appIdsOf(events), [...mailed.keys()]]);
  return channels.filter(({ appId, recipient }) => !recipient || mailed.get(appId ?? '')?.includes(recipient));
}

/** Whether the channel is to be told. If it is a default mail's, it notes what it has then heard. */
function take(channel: Channel, { appId, facts }: AlertEvent): boolean {
  if ((channel.appId ?? appId) !== appId) return false;
  if (!channel.recipient) return wants(channel.triggers, facts);
  const unresolved = afterDefaultMail(channel.unresolved, facts);
  if (unresolved) channel.unresolved = unresolved;
  return unresolved !== null;
}

async function handOut(ctx: Context, tx: Transaction, events: AlertEvent[]): Promise<void> {
  const channels = await lockChannels(ctx, tx, events);
  const told = events.flatMap((event) => {
    const raisedAt = new Date(decodeTime(event.id.slice(event.id.indexOf('_') + 1)));
    const channelIds = channels.filter((channel) => take(channel, event)).map(({ id }) => id);
    return channelIds.length > 0 ? { ...event, raisedAt, channelIds } : [];
  });
  if (told.length === 0) return;
  await tx.sql(ADD_WAITING, [JSON.stringify(told)]);
  const mails = channels.filter(({ recipient }) => recipient);
  if (mails.length > 0) await tx.sql(SAVE_UNRESOLVED, [JSON.stringify(mails)]);

  const idsOf = (some: typeof told): { in: string[] } => ({
    in: [...new Set(some.flatMap(({ channelIds }) => channelIds))],
  });
  // A disabled endpoint may bring forward a digest that is due later.
  const disabled = told.filter(({ facts }) => facts.trigger === 'disabled');
  await tx.prisma.alertChannel.updateMany({
    where: { OR: [{ id: idsOf(told), dueAt: null }, { id: idsOf(disabled) }] },
    data: { dueAt: new Date(ctx.clock.now()) },
  });
}

/** Returns the application after which the next page begins. */
async function fanOutPage(ctx: Context, tx: Transaction, after: string): Promise<string> {
  await tx.sql(TAKE_TURN);
  const events = await tx.sql<AlertEvent>(NEXT_PAGE, [after]);
  if (events.length === 0) return '';
  const appIds = appIdsOf(events);
  await tx.sql(DELETE_EVENTS, [appIds, events.map(({ id }) => id)]);
  await handOut(ctx, tx, events);
  return appIds.length < PAGE_EVENTS ? '' : (appIds.toSorted().at(-1) ?? '');
}

const cursorOf = perContext(() => ({ after: '' }));

/**
 * Hands each of a page of raised events to every channel that wants it, once.
 * The rest get another job, so that these can be sent meanwhile.
 */
export const fanOut = oneAtATime(async (ctx) => {
  const anyLeft = (): Promise<unknown> => ctx.db.prisma.alertEvent.findFirst({ select: { id: true } });
  if (!(await anyLeft())) return;
  const cursor = cursorOf(ctx);
  cursor.after = await liveTraffic(ctx).inTurn('steps', () =>
    ctx.db.transaction((tx) => fanOutPage(ctx, tx, cursor.after)),
  );
  if (await anyLeft()) await addJobs(ctx.db.sql, [{ task: 'alerts', payload: {}, key: 'chore alerts' }]);
});
