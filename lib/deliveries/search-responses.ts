import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Database } from '@/lib/base/db/database';
import { byIndex } from '@/lib/base/db/planning';
import { appIdOf, byShard, inShard } from '@/lib/base/db/shards';
import { packId, spellId } from '@/lib/base/ids';
import { searchFor } from '@/policy/search';
import type { ReadOnlyView } from './filter';
import type { Attempt, Delivery } from './read-rows';
import { responseText } from './response-text';
import { searchInTurn } from './search-in-turn';

// How many responses, of 1 KB at most, one look may search.
export const SEARCHED_RESPONSES = 8192;

// They are read and searched on the thread that also serves publishes, so both go in small pieces.
const BATCH = 256;

// `offset 0` keeps it a lookup by key for each delivery.
const READ_RESPONSES = `
  select d.id, a.* from unnest($1::text[], $2::uuid[]) as d(app_id, id), lateral (
    select at, response_headers as "responseHeaders", response_head as "responseHead", response_cut as "responseCut"
    from teslim.attempt where app_id = d.app_id and delivery_id = d.id and response_head <> '' and ${inShard('$3')} offset 0
  ) as a`;

type Response = { id: string } & Pick<Attempt, 'at' | 'responseHeaders' | 'responseHead' | 'responseCut'>;

type Searched = Pick<Delivery, 'id' | 'appId' | 'endpointId' | 'kind' | 'attemptCount'>;

function batchesOf(deliveries: Searched[]): Searched[][] {
  const batches: Searched[][] = [];
  let total = 0;
  for (const delivery of deliveries) {
    if (total >= SEARCHED_RESPONSES) break;
    (batches[Math.floor(total / BATCH)] ??= []).push(delivery);
    total += delivery.attemptCount;
  }
  return batches.filter(Boolean);
}

/**
 * Whether any response to each delivery holds the text, as it is shown. Those past the limit of one look are left out.
 * What read-only access sees masked is masked before the search, so that not even the time taken tells of it.
 */
export async function searchResponses(
  db: Database,
  deliveries: Searched[],
  text: string,
  view?: ReadOnlyView,
): Promise<Map<string, boolean>> {
  const holdsText = searchFor(text, nextTurn);
  const found = new Map<string, boolean>();
  for (const batch of batchesOf(deliveries)) {
    for (const { id } of batch) found.set(id, false);
    const byId = new Map(batch.map((delivery) => [delivery.id, delivery]));
    const masked = batch.filter(({ appId }) => view?.isIn(appId));
    const mask = masked.length > 0 && (await view?.maskFor(masked));
    const read = (): Promise<Response[]> =>
      byShard(db, batch, appIdOf, (own, appIds) =>
        byIndex(db)<Response>(READ_RESPONSES, [own.map(appIdOf), own.map(({ id }) => packId('dlv', id)), appIds]),
      );
    await searchInTurn(batch[0]?.appId, read, async (responses) => {
      for (const response of responses) {
        const delivery = byId.get(spellId('dlv', response.id));
        if (!delivery || found.get(delivery.id)) continue;
        const whole = responseText(response) ?? '';
        const shown = mask && view?.isIn(delivery.appId) ? mask(whole, { ...delivery, at: response.at }) : whole;
        found.set(delivery.id, await holdsText(shown));
      }
    });
  }
  return found;
}
