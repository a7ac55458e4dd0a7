import { type Caller, visibleApplications } from '@/lib/access/caller';
import { firstInOrder, shardsOf } from '@/lib/base/db/across-shards';
import type { Receipt, Retraction } from '@/lib/base/db/generated/client';
import { invalidIterator, type KeyRange, type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import { byIndex } from '@/lib/base/db/planning';
import { inShard } from '@/lib/base/db/shards';
import { Refusal } from '@/lib/base/errors';
import { spellId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';

export type NamedRetraction = Retraction & { application?: { name: string } | null };

const WITH_NAME = { application: { select: { name: true } } } as const;

export async function findRetraction(ctx: Context, id: string): Promise<NamedRetraction> {
  const retraction = await ctx.db.prisma.retraction.findUnique({ where: { id }, include: WITH_NAME });
  if (!retraction) throw new Refusal('no-retraction', { id });
  return retraction;
}

/** One that erases the contents of an application that the caller may see. */
export function findPurge(ctx: Context, caller: Caller, id: string): Promise<Retraction | null> {
  const unfiltered = { eventTypes: { isEmpty: true }, tag: null, since: null, byText: false };
  return ctx.db.prisma.retraction.findFirst({ where: { id, ...unfiltered, application: visibleApplications(caller) } });
}

/** Newest first, without dry runs. */
export function listRetractions(ctx: Context, request: PageRequest): Promise<Page<NamedRetraction>> {
  return readPage(
    request,
    ({ id }) => id,
    ({ order, past, take }) =>
      ctx.db.prisma.retraction.findMany({
        where: { id: past, dryRun: false },
        include: WITH_NAME,
        orderBy: { id: order },
        take,
      }),
  );
}

/** The parts of the key that a page starts past. */
function keyOf({ order, past }: KeyRange, length: number): string[] {
  const key = (past.gt ?? past.lt)?.split('.') ?? Array<string>(length).fill(order === 'asc' ? '' : '~');
  if (key.length !== length) throw invalidIterator();
  return key;
}

const pastSql = (order: KeyRange['order']): string => (order === 'asc' ? '>' : '<');

const orderSql = (order: KeyRange['order'], ...columns: string[]): string =>
  `order by ${columns.map((column) => `r.${column} ${order}`).join(', ')}`;

const OWN = inShard('$1');

const RECEIVER = `lateral (
  select e.url, app.name, app.uid, app.contact_emails from teslim.endpoint e join teslim.application app on app.id = e.app_id
  where e.app_id = r.app_id and e.id = r.endpoint_id and e.deleted_at is null and ${inShard('$1', 'e.app_id')} limit 1
) as receiver`;

const RECEIVER_COLUMNS = `
  r.app_id as "appId", receiver.name as "appName", receiver.uid as "appUid", r.endpoint_id as "endpointId", url as "endpointUrl"`;

type Receiver = { appId: string; appName: string; appUid: string | null; endpointId: string; endpointUrl: string };

export type ListedReceipt = Receiver &
  Pick<Receipt, 'eventType' | 'deliveryId' | 'outcome' | 'result' | 'at'> & { msgId: string; eventId: string | null };

const receiptsSql = (order: KeyRange['order']): string => `
  select ${RECEIVER_COLUMNS}, message_id as "msgId", event_type as "eventType", delivery_id as "deliveryId", outcome, result, at,
    (select event_id from teslim.message where app_id = r.app_id and id = r.message_id and ${OWN}) as "eventId"
  from teslim.receipt r, ${RECEIVER}
  where retraction_id = $2 and (app_id, endpoint_id, message_id) ${pastSql(order)} ($3, $4, $5) and ${OWN}
    and app_id between coalesce($7, '') and coalesce($7, '~') and endpoint_id = coalesce($8, endpoint_id) and outcome = coalesce($9, outcome)
  ${orderSql(order, 'app_id', 'endpoint_id', 'message_id')} limit $6`;

type ReceiptFilter = { appId?: string; endpointId?: string; outcome?: Receipt['outcome'] };

/** By application, endpoint and message. */
export function listReceipts(
  ctx: Context,
  retraction: Retraction,
  { appId, endpointId, outcome }: ReceiptFilter,
  request: PageRequest,
): Promise<Page<ListedReceipt>> {
  return readPage<ListedReceipt>(
    { ...request, order: 'ascending' },
    (row) => [row.appId, row.endpointId, row.msgId].join('.'),
    async (range) => {
      const values = [retraction.id, ...keyOf(range, 3), range.take, appId, endpointId, outcome];
      const answers = await shardsOf(ctx.db, retraction.appId ?? appId, (appIds) =>
        byIndex(ctx.db)<ListedReceipt>(receiptsSql(range.order), [appIds, ...values]),
      );
      const rows = firstInOrder(answers, (row) => [row.appId, row.endpointId, row.msgId], range);
      return rows.map((row) => ({ ...row, deliveryId: spellId('dlv', row.deliveryId) }));
    },
  );
}

export type ReachedEndpoint = Receiver & {
  contactEmails: string[];
  alreadyDelivered: number;
  maybeDelivered: number;
  lastAt: Date;
};

const reachedSql = (order: KeyRange['order']): string => `
  select ${RECEIVER_COLUMNS}, contact_emails as "contactEmails", "alreadyDelivered", "maybeDelivered", "lastAt" from (
    select app_id, endpoint_id, count(*) filter (where outcome = 'accepted')::int as "alreadyDelivered",
      count(*) filter (where outcome <> 'accepted')::int as "maybeDelivered", max(at) as "lastAt"
    from teslim.receipt r where retraction_id = $2 and (app_id, endpoint_id) ${pastSql(order)} ($3, $4) and ${OWN}
    group by 1, 2 ${orderSql(order, 'app_id', 'endpoint_id')}
  ) as r, ${RECEIVER} ${orderSql(order, 'app_id', 'endpoint_id')} limit $5`;

/** The same receipts, summed for each endpoint: whom to write to. */
export function listReached(
  ctx: Context,
  retraction: Retraction,
  request: PageRequest,
): Promise<Page<ReachedEndpoint>> {
  return readPage<ReachedEndpoint>(
    { ...request, order: 'ascending' },
    ({ appId, endpointId }) => `${appId}.${endpointId}`,
    async (range) => {
      const values = [retraction.id, ...keyOf(range, 2), range.take];
      const answers = await shardsOf(ctx.db, retraction.appId, (appIds) =>
        byIndex(ctx.db)<ReachedEndpoint>(reachedSql(range.order), [appIds, ...values]),
      );
      return firstInOrder(answers, ({ appId, endpointId }) => [appId, endpointId], range);
    },
  );
}
