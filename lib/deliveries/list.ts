import type { Scope } from '@/lib/access/scope';
import type { PageRequest } from '@/lib/base/db/paging';
import { type ScannedPage, scanPage, type Verdict } from '@/lib/base/db/scan';
import type { Context } from '@/lib/context';
import { bringOverNamed } from '@/lib/upgrade/bring-over';
import { requireWholeHistory } from '@/lib/upgrade/stage';
import { type DeliveryFilter, idRange, isWithin } from './filter';
import { endpointIdsOf } from './find';
import { type Condition, judge } from './judge';
import { candidatesFor, type Order } from './merge-endpoints';
import { failedOnly, judgeMissed } from './missed';
import { findNamed } from './search';

export type ListFilter = DeliveryFilter & {
  endpointId?: string;
  /** Only the failed deliveries of messages that Recover would send. */
  missed?: boolean;
  condition?: Condition;
};

// Ends an iterator whose reader has had all that the search names.
const HAD_NAMED = '.named';

const EMPTY = { data: [], iterator: null, prevIterator: null, done: true, searchedTo: null };

/** The ids of an application's deliveries, newest first. */
export async function listDeliveryIds(
  ctx: Context,
  scope: Scope,
  { endpointId, missed, condition, ...asked }: ListFilter,
  request: PageRequest,
): Promise<ScannedPage<string>> {
  const { db } = ctx;
  if (missed) await requireWholeHistory(ctx);
  if (asked.text) await bringOverNamed(ctx, scope.app.id, asked.text);
  const narrowed = missed ? failedOnly(asked) : asked;
  if (!narrowed) return EMPTY;
  // A notice holds an endpoint's whole URL, which a search would give away letter by letter.
  const filter = { ...narrowed, skipsNotices: scope.readOnly };
  const endpointIds = (await endpointIdsOf(ctx, scope.app.id)).filter((id) => !endpointId || id === endpointId);
  const verdictsOn = (ids: string[], order: Order): Promise<Verdict[]> =>
    missed ? judgeMissed(db, scope.app.id, ids, order, filter) : judge(db, scope.app.id, ids, order, filter, condition);

  const bounds = idRange('dlv', filter);
  const named = (filter.text ? await findNamed(db, scope.app.id, filter.text) : [])
    .filter((row) => endpointIds.includes(row.endpointId) && isWithin(bounds, row.id))
    .map(({ id }) => id);
  const hadNamed = request.iterator?.endsWith(HAD_NAMED) ?? false;
  const iterator = hadNamed ? request.iterator?.slice(0, -HAD_NAMED.length) : request.iterator;

  const { stoppedAt, ...page } = await scanPage({ ...request, iterator }, bounds, async (stretch) => {
    const verdicts = await verdictsOn(
      await candidatesFor(db, scope.app.id, endpointIds, filter, stretch),
      stretch.order,
    );
    return verdicts.map((each) => (hadNamed && named.includes(each.id) ? { ...each, matches: false } : each));
  });

  // An id is found by the first call, however far it lies beyond the payloads that one call can search.
  const beyond = stoppedAt && !iterator ? named.filter((id) => id < stoppedAt) : [];
  const early = (await verdictsOn(beyond, 'desc')).filter(({ matches }) => matches).map(({ id }) => id);
  const givesEarly = early.length > 0 && page.data.length + early.length <= request.limit;
  return {
    ...page,
    data: givesEarly ? [...page.data, ...early] : page.data,
    iterator: page.iterator && (givesEarly || hadNamed) ? page.iterator + HAD_NAMED : page.iterator,
  };
}
