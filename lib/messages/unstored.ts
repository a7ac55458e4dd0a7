import type { Outbox } from '@/lib/base/db/generated/client';
import { invalidIterator, type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import type { Because } from '@/text/issues';
import { refusalText } from '@/text/refusals';

/** Messages that `teslim.publish` has committed, and that a worker then could not store. */
export const UNSTORED = { kind: 'message', failedAt: { not: null } } as const;

export function failureOf({ failure }: Outbox): Because & { detail: string } {
  const { reason, params } = failure as Because;
  return { reason, params, detail: refusalText('en', reason, params) };
}

const ROW_ID = /^\d{1,18}$/;

function rowIdOf(key: string | undefined): bigint | undefined {
  if (key !== undefined && !ROW_ID.test(key)) throw invalidIterator();
  return key === undefined ? key : BigInt(key);
}

export function listUnstored(ctx: Context, request: PageRequest): Promise<Page<Outbox>> {
  return readPage(
    request,
    ({ id }) => String(id),
    ({ order, past, take }) =>
      ctx.db.prisma.outbox.findMany({
        where: { ...UNSTORED, id: { gt: rowIdOf(past.gt), lt: rowIdOf(past.lt) } },
        orderBy: { id: order },
        take,
      }),
  );
}

export async function discardUnstored(ctx: Context, id: string): Promise<void> {
  await ctx.db.transaction(async ({ prisma }) => {
    const deleted =
      ROW_ID.test(id) && (await prisma.outbox.deleteMany({ where: { ...UNSTORED, id: BigInt(id) } })).count;
    if (!deleted) throw new Refusal('no-unstored-message', { id });
  });
}
