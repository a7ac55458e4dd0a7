import type { AlertChannel, WaitingAlert } from '@/lib/base/db/generated/client';
import type { Context } from '@/lib/context';
import { SINGLE_ALERTS } from '@/policy/alerts/pace';
import type { Instant } from '@/policy/time';
import { lookUp } from './look-up';
import { styleOf } from './send-text';
import { composeAlert, composeDigest, type Text } from './text/compose';
import type { Alert } from './text/describe';

/** A text for a channel's waiting alerts up to `lastSeq`. It is null if all that they name has been deleted. */
export type Draft = { text: Text | null; lastSeq: bigint; counted: Instant[] };

// More lines than the longest digest has room for.
const DIGEST_ROWS = 1000;

export async function draftSingle(ctx: Context, channel: AlertChannel, waiting: WaitingAlert): Promise<Draft> {
  const alert = await lookUp(ctx, waiting);
  const text = alert && composeAlert(await styleOf(ctx, channel), alert);
  return { text, lastSeq: waiting.seq, counted: [ctx.clock.now()] };
}

export async function draftDigest(ctx: Context, channel: AlertChannel, oldest: WaitingAlert): Promise<Draft> {
  const table = ctx.db.prisma.waitingAlert;
  const latest = await table.findMany({
    where: { channelId: channel.id },
    orderBy: { seq: 'desc' },
    take: SINGLE_ALERTS,
  });
  const lastSeq = (latest[0] ?? oldest).seq;
  const where = { channelId: channel.id, seq: { lte: lastSeq } };
  const counted = latest.map(({ raisedAt }) => raisedAt.getTime());
  const total = await table.count({ where });
  if (total === 1) return { ...(await draftSingle(ctx, channel, oldest)), counted };

  let found = 0;
  async function* listed(): AsyncGenerator<Alert> {
    // A change of health goes first, or the dead deliveries that caused it would push it into the count.
    for (const trigger of [{ not: 'dead' }, 'dead']) {
      for (const waiting of await table.findMany({
        where: { ...where, trigger },
        orderBy: { seq: 'asc' },
        take: DIGEST_ROWS,
      })) {
        const alert = await lookUp(ctx, waiting);
        if (!alert) continue;
        found++;
        yield alert;
      }
    }
  }
  const path = channel.appId ? `/app/${channel.appId}` : '/';
  const text = await composeDigest(await styleOf(ctx, channel), listed(), { total, path });
  return { text: found > 0 ? text : null, lastSeq, counted };
}
