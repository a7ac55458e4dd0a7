import { randomUUID } from 'node:crypto';
import type { Clock } from '@/lib/base/clock';
import type { Transaction } from '@/lib/base/db/database';
import type { AlertChannel, WaitingAlert } from '@/lib/base/db/generated/client';
import { addJobs, type Job } from '@/lib/base/jobs/add-jobs';
import { MAIL_DEADLINE_MS } from '@/lib/base/mail/send-mail';
import type { Context } from '@/lib/context';
import {
  afterFailedText,
  afterText,
  ALERT_LIFE_MS,
  type ChannelPace,
  type NextText,
  nextText,
  paceNow,
} from '@/policy/alerts/pace';
import { type Instant, MINUTE_MS } from '@/policy/time';
import { asItIsNow } from './default-mail';
import { draftDigest, draftSingle } from './draft';
import { sendText } from './send-text';

// Longer than any service is waited for. If its holder dies, the run of each minute finds the channel again.
const LEASE_MS = MAIL_DEADLINE_MS + MINUTE_MS;

// One that ends later than any could was taken before the database's clock went back.
export const UNLEASED = `(lease_until is null or lease_until not between now() and now() + interval '${2 * LEASE_MS} ms')`;

// It waits for a release that is under way: the queue drops that release's timer if this job has just taken its key.
const TAKE_LEASE = `
  with channel as materialized (select id, due_at, lease_until from teslim.alert_channel where id = $1 for no key update)
  update teslim.alert_channel set lease_token = $2, lease_until = now() + interval '${LEASE_MS} ms'
  where id = (select id from channel where due_at is not null and ${UNLEASED}) returning id`;

/** The channel's new pace, and the last of its waiting alerts that are done with. */
type Turn = { pace: ChannelPace; doneSeq: bigint };

function channelTimer({ id, appId }: AlertChannel, dueAt: Instant, clock: Clock): Job {
  return { task: 'alerts', payload: { channelId: id, appId }, key: `alerts:${id}`, timer: { dueAt, clock } };
}

/** Has a worker look again at when the alerts that wait for a channel are due. */
export async function wakeChannel({ db }: Context, { id }: AlertChannel): Promise<void> {
  await addJobs(db.sql, [{ task: 'alerts', payload: { channelId: id } }]);
}

/** Null if nothing waits. */
async function planText(
  { waitingAlert }: Transaction['prisma'],
  { id: channelId, kind }: AlertChannel,
  pace: ChannelPace,
): Promise<(NextText & { oldest: WaitingAlert }) | null> {
  const oldest = await waitingAlert.findFirst({ where: { channelId }, orderBy: { seq: 'asc' } });
  if (!oldest) return null;
  const disabled = await waitingAlert.findFirst({ where: { channelId, trigger: 'disabled' }, orderBy: { seq: 'asc' } });
  return { ...nextText(kind, pace, oldest.raisedAt.getTime(), disabled?.raisedAt.getTime()), oldest };
}

async function sendIfDue(ctx: Context, channel: AlertChannel): Promise<Turn> {
  const pace = paceNow(channel.pace as ChannelPace, { failing: channel.lastError !== null });
  const next = await planText(ctx.db.prisma, channel, pace);
  if (!next || next.at > ctx.clock.now() || channel.refusedAt) return { pace, doneSeq: 0n };

  const draft = next.form === 'single' ? draftSingle : draftDigest;
  const { text, lastSeq, counted } = await draft(ctx, channel, next.oldest);
  if (!text) return { pace, doneSeq: lastSeq };
  const verdict = await sendText(ctx, channel, text);
  if (verdict.result === 'rejected' || verdict.result === 'refused') {
    ctx.log.warn(
      { channelId: channel.id, reason: verdict.error },
      `Dropped an alert, which its service ${verdict.result}`,
    );
  }
  return verdict.result === 'failed'
    ? { pace: afterFailedText(pace, verdict.askedWaitMs ?? null, ctx.clock.now()), doneSeq: 0n }
    : { pace: afterText(pace, counted, ctx.clock.now(), next), doneSeq: lastSeq };
}

async function release(tx: Transaction, id: string, leaseToken: string, turn: Turn, ctx: Context): Promise<void> {
  const { clock, log } = ctx;
  const now = clock.now();
  // This takes the channel's lock, so whatever is queued from here on finds `dueAt` as it is left below.
  const [channel] = await tx.prisma.alertChannel.updateManyAndReturn({
    where: { id, leaseToken },
    data: { leaseToken: null, leaseUntil: null, pace: turn.pace },
  });
  if (!channel) return;
  await tx.prisma.waitingAlert.deleteMany({ where: { channelId: id, seq: { lte: turn.doneSeq } } });
  const raisedAt = channel.refusedAt ? undefined : { lt: new Date(now - ALERT_LIFE_MS) };
  const { count } = await tx.prisma.waitingAlert.deleteMany({ where: { channelId: id, raisedAt } });
  if (count > 0) log.warn({ channelId: id, count, reason: channel.lastError }, 'Dropped alerts that could not be sent');
  const next = await planText(tx.prisma, channel, paceNow(turn.pace, { failing: channel.lastError !== null }));
  const dueAt = next && Math.max(now, next.at);
  await tx.prisma.alertChannel.update({ where: { id }, data: { dueAt: dueAt === null ? null : new Date(dueAt) } });
  if (dueAt !== null) await addJobs(tx.sql, [channelTimer(channel, dueAt, clock)]);
}

/** Sends a channel's next text if it is due, and sets the timer for the one after. One worker at a time does so. */
export async function serveChannel(ctx: Context, id: string): Promise<void> {
  const leaseToken = randomUUID();
  const [leased] = await ctx.db.sql<{ id: string }>(TAKE_LEASE, [id, leaseToken]);
  const stored = leased && (await ctx.db.prisma.alertChannel.findUnique({ where: { id } }));
  if (!stored) return;
  const channel = await asItIsNow(ctx, stored);
  if (!channel) {
    await ctx.db.prisma.alertChannel.deleteMany({ where: { id } });
    return;
  }
  const turn = await sendIfDue(ctx, channel);
  await ctx.db.transaction((tx) => release(tx, id, leaseToken, turn, ctx));
}
