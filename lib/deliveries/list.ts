import type { Scope } from '@/lib/access/scope';
import type { Database } from '@/lib/base/db/database';
import type { PageRequest } from '@/lib/base/db/paging';
import { type ScannedPage, scanPage, type Verdict } from '@/lib/base/db/scan';
import type { Context } from '@/lib/context';
import type { EndpointKey } from '@/lib/engine/state/lock';
import { bringOverNamed } from '@/lib/upgrade/bring-over';
import { requireWholeHistory } from '@/lib/upgrade/stage';
import { type CallerFilter, idRange, isWithin } from './filter';
import { endpointIdsOf } from './find';
import { type Condition, type DeliveryKey, judgeAcross, narrow } from './judge';
import { candidatesAt, type Order } from './merge-endpoints';
import { failedOnly, judgeMissed, STILL_MISSED } from './missed';
import { findNamed } from './search';

export type ListFilter = CallerFilter & {
  endpointId?: string;
  /** Only the failed deliveries of messages that Recover would send. */
  missed?: boolean;
  condition?: Condition;
};

// Ends an iterator whose reader has had all that the search names.
const HAD_NAMED = '.named';

const EMPTY = { data: [], iterator: null, prevIterator: null, done: true, searchedTo: null };

// Whether an endpoint still wants a message is asked of each application by itself.
const APPLICATIONS_A_LOOK = 64;

async function judgeMissedAcross(
  db: Database,
  keys: DeliveryKey[],
  order: Order,
  filter: CallerFilter,
): Promise<Verdict[]> {
  const verdicts = await judgeAcross(db, keys, order, filter, STILL_MISSED);
  return narrow(verdicts, async (passing) => {
    const wanted = new Map<string, boolean | null>();
    for (const appId of [...new Set(passing.map((each) => each.appId))].slice(0, APPLICATIONS_A_LOOK)) {
      const ids = passing.filter((each) => each.appId === appId).map(({ id }) => id);
      for (const { id, matches } of await judgeMissed(db, appId, ids, order, {})) wanted.set(id, matches);
    }
    return wanted;
  });
}

/** The deliveries at these endpoints, newest first. */
export async function listDeliveriesAt(
  ctx: Context,
  among: EndpointKey[],
  { endpointId, missed, condition, ...asked }: ListFilter,
  request: PageRequest,
): Promise<ScannedPage<DeliveryKey>> {
  const { db } = ctx;
  if (missed) await requireWholeHistory(ctx);
  const filter = missed ? failedOnly(asked) : asked;
  if (!filter) return EMPTY;
  const endpoints = among.filter(({ id }) => !endpointId || id === endpointId);
  const judged = new Map<string, DeliveryKey>();
  const verdictsOn = (keys: DeliveryKey[], order: Order): Promise<Verdict[]> => {
    for (const key of keys) judged.set(key.id, key);
    return missed ? judgeMissedAcross(db, keys, order, filter) : judgeAcross(db, keys, order, filter, condition);
  };

  const bounds = idRange('dlv', filter);
  const [endpointIds, appIds] = [new Set(endpoints.map(({ id }) => id)), new Set(endpoints.map(({ appId }) => appId))];
  const named = (filter.text ? await findNamed(db, [...appIds], filter.text) : []).filter(
    (row) => endpointIds.has(row.endpointId) && isWithin(bounds, row.id),
  );
  const hadNamed = request.iterator?.endsWith(HAD_NAMED) ?? false;
  const iterator = hadNamed ? request.iterator?.slice(0, -HAD_NAMED.length) : request.iterator;
  const given = new Set(hadNamed ? named.map(({ id }) => id) : []);

  const { stoppedAt, ...page } = await scanPage({ ...request, iterator }, bounds, async (stretch) => {
    const verdicts = await verdictsOn(await candidatesAt(db, endpoints, filter, stretch), stretch.order);
    return verdicts.map((each) => (given.has(each.id) ? { ...each, matches: false } : each));
  });

  // An id is found by the first call, however far it lies beyond the payloads that one call can search.
  const beyond = stoppedAt && !iterator ? named.filter(({ id }) => id < stoppedAt) : [];
  const verdicts = await verdictsOn(beyond, 'desc');
  const early = verdicts.filter(({ matches }) => matches).map(({ id }) => id);
  const sawAll = verdicts.every(({ matches }) => matches !== null);
  const givesEarly = sawAll && early.length > 0 && page.data.length + early.length <= request.limit;
  return {
    ...page,
    data: (givesEarly ? [...page.data, ...early] : page.data).flatMap((id) => judged.get(id) ?? []),
    iterator: page.iterator && (givesEarly || hadNamed) ? page.iterator + HAD_NAMED : page.iterator,
  };
}

/** The ids of an application's deliveries, newest first. */
export async function listDeliveryIds(
  ctx: Context,
  { app }: Scope,
  filter: ListFilter,
  request: PageRequest,
): Promise<ScannedPage<string>> {
  if (filter.text) await bringOverNamed(ctx, app.id, filter.text);
  const endpoints = (await endpointIdsOf(ctx, app.id)).map((id) => ({ appId: app.id, id }));
  const page = await listDeliveriesAt(ctx, endpoints, filter, request);
  return { ...page, data: page.data.map(({ id }) => id) };
}
