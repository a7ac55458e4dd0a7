import type { Context } from '@/lib/context';
import type { AlertChannel, Prisma } from '@/lib/db/generated/client';
import { Refusal } from '@/lib/errors';
import { addJobs } from '@/lib/jobs/add-jobs';
import { FRESH_PACE } from '@/policy/alerts/pace';
import { checkDestination, type Destination } from './destination';
import { type Owner, findChannel } from './find-channel';
import type { Preferences } from './create-channel';

export type ChannelChanges = Partial<
  Preferences & { botToken: string; chatId: string; threadId: number | null; url: string; address: string }
>;

const FIELDS: Record<Destination['kind'], string[]> = {
  telegram: ['botToken', 'chatId', 'threadId'],
  slack: ['url'],
  discord: ['url'],
  email: ['address'],
};

/** A new destination starts with a clean slate, and what waited for the old one goes to it at once. */
export async function updateChannel(
  ctx: Context,
  owner: Owner,
  id: string,
  { language, triggers, ...moved }: ChannelChanges,
): Promise<AlertChannel> {
  const channel = await findChannel(ctx, owner, id);
  const foreign = Object.keys(moved).find((field) => !FIELDS[channel.kind].includes(field));
  if (foreign) throw new Refusal('foreign-channel-field', { kind: channel.kind, field: foreign }).at(foreign);
  const data: Prisma.AlertChannelUpdateManyMutationInput = { language, triggers };
  if (Object.keys(moved).length > 0) {
    const destination = { ...ctx.vault.open<Destination>(channel.sealed), ...moved };
    const sealed = ctx.vault.seal(await checkDestination(ctx, owner, destination));
    Object.assign(data, { sealed, lastError: null, refusedAt: null, pace: FRESH_PACE });
  }
  await ctx.db.prisma.alertChannel.updateMany({ where: { id }, data });
  if (channel.dueAt) await addJobs(ctx.db.sql, [{ task: 'alerts', payload: { channelId: id } }]);
  return findChannel(ctx, owner, id);
}
