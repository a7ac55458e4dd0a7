import type { Scope } from '@/lib/access/scope';
import type { AlertChannel, Prisma } from '@/lib/base/db/generated/client';
import { type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';

/** Whose channels: an application's, or with null the operator's. */
export type Owner = Scope | null;

export function ownedBy(owner: Owner): Prisma.AlertChannelWhereInput {
  return { appId: owner?.app.id ?? null, recipient: null };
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
  if (!channel) throw new Refusal('no-channel', { id });
  return channel;
}
