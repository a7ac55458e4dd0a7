import type { Database } from '@/lib/base/db/database';
import { byIndex } from '@/lib/base/db/planning';
import { Slices } from '@/lib/base/thread';
import { MAX_PAYLOAD_BYTES } from '@/lib/engine/publish/limits';
import { FilteredPayload } from '@/policy/payload-filter/match';
import type { Judged } from './judge';

const PAGE_BYTES = 4 * 1024 * 1024;

// A payload's length is known without reading it.
const READ_SIZES = `
  select id, octet_length(payload) as bytes from teslim.message
  where app_id = $1 and id = any($2::text[]) and payload is not null`;

const READ_PAYLOADS = `
  select id, payload from teslim.message where app_id = $1 and id = any($2::text[]) and payload is not null`;

const LOOK_BYTES = 16 * 1024 * 1024;

const PAST_BUDGET = `
  select min(place)::int - 1 as first from (
    select place, sum((
      select octet_length(payload) from teslim.message where app_id = $1 and id = asked.message_id
    )) over (order by place) as bytes
    from unnest($2::text[], $3::text[]) with ordinality as asked(endpoint_id, message_id, place)
    where endpoint_id = any(array(select id from teslim.endpoint where app_id = $1 and payload_filter is not null))
  ) as sized where bytes > ${LOOK_BYTES}`;

/** Takes back the verdicts whose payloads are more than one look may read for their endpoints' filters, as a search does. */
export async function withinOneLook<T extends Pick<Judged, 'endpointId' | 'messageId' | 'matches'>>(
  db: Database,
  appId: string,
  verdicts: T[],
): Promise<T[]> {
  const asked = verdicts.filter(({ matches }) => matches);
  if (asked.length * MAX_PAYLOAD_BYTES <= LOOK_BYTES) return verdicts;
  const columns = [asked.map(({ endpointId }) => endpointId), asked.map(({ messageId }) => messageId)];
  const [past] = await byIndex(db)<{ first: number | null }>(PAST_BUDGET, [appId, ...columns]);
  const unread = new Set(asked.slice(past?.first ?? asked.length));
  return verdicts.map((verdict) => (unread.has(verdict) ? { ...verdict, matches: null } : verdict));
}

type Asked = { messageId: string; payloadFilter: string };

async function pagesOf(db: Database, appId: string, ids: string[]): Promise<string[][]> {
  const pages: string[][] = [];
  let room = 0;
  for (const { id, bytes } of await byIndex(db)<{ id: string; bytes: number }>(READ_SIZES, [appId, ids])) {
    if (bytes > room) {
      pages.push([]);
      room = PAGE_BYTES;
    }
    pages.at(-1)?.push(id);
    room -= bytes;
  }
  return pages;
}

/** Those of `asked` whose stored payload matches their filter. One that is erased matches none. */
export async function matchPayloads<T extends Asked>(db: Database, appId: string, asked: T[]): Promise<Set<T>> {
  const matching = new Set<T>();
  if (asked.length === 0) return matching;
  const byMessage = new Map<string, T[]>();
  for (const each of asked) byMessage.set(each.messageId, [...(byMessage.get(each.messageId) ?? []), each]);
  for (const ids of await pagesOf(db, appId, [...byMessage.keys()])) {
    const rows = await byIndex(db)<{ id: string; payload: string }>(READ_PAYLOADS, [appId, ids]);
    const slices = new Slices();
    for (const { id, payload: text } of rows) {
      const payload = new FilteredPayload(text);
      for (const each of byMessage.get(id) ?? []) {
        if (payload.matches(each.payloadFilter)) matching.add(each);
        if (slices.over) await slices.rest();
      }
    }
  }
  return matching;
}
