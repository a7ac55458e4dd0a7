import type { Scope } from '@/lib/access/scope';
import { invalidIterator, type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import type { Context } from '@/lib/context';
import { type ListedMessage, markErased } from './mark-erased';

type Filter = {
  channel?: string;
  tag?: string;
  eventTypes?: string[];
  before?: Date;
  after?: Date;
  withContent: boolean;
};

function seqOf(key: string | undefined): bigint | undefined {
  if (key === undefined) return undefined;
  if (!/^\d{1,18}$/.test(key)) throw invalidIterator();
  return BigInt(key);
}

/** What was published, newest first. Notices, tests and hook calls have no number, and are left out. */
export async function listMessages(
  ctx: Context,
  scope: Scope,
  filter: Filter,
  request: PageRequest,
): Promise<Page<ListedMessage>> {
  const { channel, tag, eventTypes, before, after, withContent } = filter;
  return readPage<ListedMessage>(
    request,
    ({ seq }) => String(seq),
    async ({ order, past, take }) =>
      markErased(
        ctx,
        scope.app.id,
        await ctx.db.prisma.message.findMany({
          where: {
            appId: scope.app.id,
            seq: { not: null, gt: seqOf(past.gt), lt: seqOf(past.lt) },
            eventType: eventTypes && { in: eventTypes },
            channels: channel === undefined ? undefined : { has: channel },
            tags: tag === undefined ? undefined : { has: tag },
            createdAt: { gte: after, lt: before },
          },
          omit: { payload: !withContent },
          orderBy: { seq: order },
          take,
        }),
      ),
  );
}
