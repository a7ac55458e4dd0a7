import type { Scope } from '@/lib/access/scope';
import type { Context } from '@/lib/context';
import type { AlertChannel, Prisma } from '@/lib/db/generated/client';
import { type Page, type PageRequest, readPage } from '@/lib/db/paging';
import { Refusal } from '@/lib/errors';
import { newId } from '@/lib/ids';
import { addJobs } from '@/lib/jobs/add-jobs';
import type { Trigger } from '@/policy/alerts/facts';
import { FRESH_PACE } from '@/policy/alerts/pace';
import { checkDestination, type Destination } from './destination';

export const MAX_CHANNELS = 20;

/** Whose channels: an application's, or with null the operator's. */
export type Owner = Scope | null;

type Preferences = { language: string; triggers: Trigger[] };

export type ChannelChanges = Partial<
  Preferences & { botToken: string; chatId: string; threadId: number | null; url: string; address: string }
>;

const FIELDS: Record<Destination['kind'], string[]> = {
  telegram: ['botToken', 'chatId', 'threadId'],
  slack: ['url'],
  discord: ['url'],
  email: ['address'],
};

function ownedBy(owner: Owner): Prisma.AlertChannelWhereInput {
  return { appId: owner?.app.id ?? null, userId: null };
}

export function listChannels(ctx: Context, owner: Owner, page: PageRequest): Promise<Page<AlertChannel>> {
  return readPage(
    { ...page, order: 'ascending' },
    ({ id }) => id,
    ({ order, past, take }) =>
      ctx.db.prisma.alertChannel.findMany({ where: { ...ownedBy(owner), id: past }, orderBy: { id: order }, take }),
  );
}

export async function findChannel(ctx: Context, owner: Owner, id: string): Promise<AlertChannel> {
  const channel = await ctx.db.prisma.alertChannel.findFirst({ where: { id, ...ownedBy(owner) } });
  if (!channel) throw new Refusal('not-found', `There is no alert channel "${id}".`);
  return channel;
}

export async function createChannel(
  ctx: Context,
  owner: Owner,
  { language, triggers, ...destination }: Preferences & Destination,
): Promise<AlertChannel> {
  const sealed = ctx.vault.seal(checkDestination(ctx, destination, owner?.app.environment));
  const table = ctx.db.prisma.alertChannel;
  if ((await table.count({ where: ownedBy(owner) })) >= MAX_CHANNELS) {
    throw new Refusal('invalid', `The limit is ${MAX_CHANNELS} alert channels. Delete one first.`);
  }
  const now = ctx.clock.now();
  const identity = { id: newId('ach', now), appId: owner?.app.id, kind: destination.kind, createdAt: new Date(now) };
  return table.create({ data: { ...identity, sealed, language, triggers, pace: FRESH_PACE } });
}

/** A new destination starts with a clean slate, and what waited for the old one goes to it at once. */
export async function updateChannel(
  ctx: Context,
  owner: Owner,
  id: string,
  { language, triggers, ...moved }: ChannelChanges,
): Promise<AlertChannel> {
  const channel = await findChannel(ctx, owner, id);
  const foreign = Object.keys(moved).find((field) => !FIELDS[channel.kind].includes(field));
  if (foreign) throw new Refusal('invalid', `A channel of the kind "${channel.kind}" has no ${foreign}.`, [foreign]);
  const data: Prisma.AlertChannelUpdateManyMutationInput = { language, triggers };
  if (Object.keys(moved).length > 0) {
    const destination = { ...ctx.vault.open<Destination>(channel.sealed), ...moved };
    const sealed = ctx.vault.seal(checkDestination(ctx, destination, owner?.app.environment));
    Object.assign(data, { sealed, lastError: null, refusedAt: null, pace: FRESH_PACE });
  }
  await ctx.db.prisma.alertChannel.updateMany({ where: { id }, data });
  if (channel.dueAt) await addJobs(ctx.db.sql, [{ task: 'alerts', payload: { channelId: id } }]);
  return findChannel(ctx, owner, id);
}

export async function deleteChannel(ctx: Context, owner: Owner, id: string): Promise<void> {
  await findChannel(ctx, owner, id);
  await ctx.db.prisma.alertChannel.deleteMany({ where: { id } });
}
