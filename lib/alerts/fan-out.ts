import { decodeTime } from 'ulid';
import type { Transaction } from '@/lib/base/db/database';
import { appIdsOf } from '@/lib/base/db/shards';
import { oneAtATime } from '@/lib/base/per-context';
import type { Context } from '@/lib/context';
import { afterDefaultMail, DEFAULT_MAIL_TRIGGERS, wants } from '@/policy/alerts/audience';
import type { AlertFacts } from '@/policy/alerts/facts';
import { addDefaultMail } from './default-mail';

const BATCH = 1000;

// One worker at a time, so that a channel never hears of a recovery before the failure.
const TAKE_TURN = `select count(*)::int from pg_advisory_xact_lock(hashtext('teslim.alert_event'))`;

const TAKE_EVENTS = `
  with taken as (
    delete from teslim.alert_event where id in (select id from teslim.alert_event order by id limit ${BATCH})
    returning id, app_id as "appId", facts
  )
  select * from taken order by id`;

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

async function fanOutBatch(ctx: Context, tx: Transaction): Promise<number> {
  await tx.sql(TAKE_TURN);
  const events = await tx.sql<AlertEvent>(TAKE_EVENTS);
  const channels = await lockChannels(ctx, tx, events);
  const data = events.flatMap((event) => {
    const { id, appId, facts } = event;
    const raisedAt = new Date(decodeTime(id.slice(id.indexOf('_') + 1)));
    return channels
      .filter((channel) => take(channel, event))
      .map((channel) => ({ channelId: channel.id, appId, trigger: facts.trigger, facts, raisedAt }));
  });
  if (data.length === 0) return events.length;
  await tx.prisma.waitingAlert.createMany({ data });
  const mails = channels.filter(({ recipient }) => recipient);
  if (mails.length > 0) await tx.sql(SAVE_UNRESOLVED, [JSON.stringify(mails)]);

  const idsOf = (some: typeof data): { in: string[] } => ({ in: [...new Set(some.map(({ channelId }) => channelId))] });
  // A disabled endpoint may bring forward a digest that is due later.
  const disabled = data.filter(({ trigger }) => trigger === 'disabled');
  await tx.prisma.alertChannel.updateMany({
    where: { OR: [{ id: idsOf(data), dueAt: null }, { id: idsOf(disabled) }] },
    data: { dueAt: new Date(ctx.clock.now()) },
  });
  return events.length;
}

/** Hands every raised event to each channel that wants it, once. */
export const fanOut = oneAtATime(async (ctx) => {
  while (await ctx.db.prisma.alertEvent.findFirst({ select: { id: true } })) {
    if ((await ctx.db.transaction((tx) => fanOutBatch(ctx, tx))) < BATCH) return;
  }
});
