import { decodeTime } from 'ulid';
import type { Transaction } from '@/lib/base/db/database';
import { newId } from '@/lib/base/ids';
import { oneAtATime } from '@/lib/base/per-context';
import type { Context } from '@/lib/context';
import { type AlertFacts, DEFAULT_MAIL_TRIGGERS, triggerOf } from '@/policy/alerts/facts';
import { FRESH_PACE } from '@/policy/alerts/pace';
import type { Destination } from './destination';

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
  select id, app_id as "appId", triggers from teslim.alert_channel c
  where (app_id is null or app_id = any($1)) and refused_at is null and (user_id is null or app_id = any($2))
  order by id for no key update`;

type AlertEvent = { id: string; appId: string; facts: AlertFacts };
type Channel = { id: string; appId: string | null; triggers: string[] };

/** Gives each developer of an application without channels, or with only refused ones, a channel of their own. Returns those applications. */
async function addDefaultMail(ctx: Context, { prisma }: Transaction, events: AlertEvent[]): Promise<string[]> {
  const appIds = events
    .filter(({ facts }) => DEFAULT_MAIL_TRIGGERS.includes(triggerOf(facts)))
    .map(({ appId }) => appId);
  if (!ctx.settings.smtpUrl || appIds.length === 0) return [];
  const developers = await prisma.member.findMany({
    where: {
      appId: { in: appIds },
      readOnly: false,
      application: { alertChannels: { none: { userId: null, refusedAt: null } } },
    },
    include: { user: { select: { email: true } } },
  });
  const now = ctx.clock.now();
  await prisma.alertChannel.createMany({
    skipDuplicates: true,
    data: developers.map(({ appId, userId, user }) => ({
      id: newId('ach', now),
      appId,
      userId,
      kind: 'email',
      sealed: ctx.vault.seal({ kind: 'email', address: user.email } satisfies Destination),
      language: 'en',
      triggers: DEFAULT_MAIL_TRIGGERS,
      pace: FRESH_PACE,
      createdAt: new Date(now),
    })),
  });
  return developers.map(({ appId }) => appId);
}

async function fanOutBatch(ctx: Context, tx: Transaction): Promise<number> {
  await tx.sql(TAKE_TURN);
  const events = await tx.sql<AlertEvent>(TAKE_EVENTS);
  const mailed = await addDefaultMail(ctx, tx, events);
  const channels = await tx.sql<Channel>(LOCK_CHANNELS, [events.map(({ appId }) => appId), mailed]);
  const data = events.flatMap(({ id, appId, facts }) => {
    const raisedAt = new Date(decodeTime(id.slice(id.indexOf('_') + 1)));
    return channels
      .filter((channel) => (channel.appId ?? appId) === appId && channel.triggers.includes(triggerOf(facts)))
      .map((channel) => ({ channelId: channel.id, appId, trigger: facts.trigger, facts, raisedAt }));
  });
  if (data.length === 0) return events.length;
  await tx.prisma.waitingAlert.createMany({ data });
  await tx.prisma.alertChannel.updateMany({
    where: { id: { in: [...new Set(data.map(({ channelId }) => channelId))] }, dueAt: null },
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
