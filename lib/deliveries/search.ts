import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Database } from '@/lib/base/db/database';
import { byIndex } from '@/lib/base/db/planning';
import { appIdOf, appIdsOf, byShard, inShard } from '@/lib/base/db/shards';
import { packId, spellId } from '@/lib/base/ids';
import { bodyOf, type Sendable } from '@/lib/engine/send/body';
import { inRange } from '@/lib/engine/state/ranges';
import { holdsTyped } from '@/policy/fold';
import { searchFor } from '@/policy/search';
import type { ReadOnlyView } from './filter';
import type { Delivery } from './read-rows';
import { searchInTurn } from './search-in-turn';

// How much payload one look may search.
const SEARCH_BYTES = 16 * 1024 * 1024;

// Payloads are read and searched on the thread that also serves publishes, so both go in small pieces.
const BATCH_BYTES = 256 * 1024;

// In the last part the application is compared in a form that no index serves, which leaves only the one on messages.
const FIND_NAMED = `
  select app_id as "appId", id, endpoint_id as "endpointId" from teslim.delivery where app_id = any($1::text[]) and id = $2::uuid
  union
  select e.app_id, a.delivery_id, e.id from teslim.endpoint e, lateral (
    select delivery_id from teslim.attempt a where ${inRange('a', 'e.id', 'attempts')} and a.id = $3::uuid and ${inShard('$1')} limit 1
  ) as a where e.app_id = any($1::text[])
  union
  select app_id, id, endpoint_id from teslim.delivery where array_position($1::text[], app_id) is not null and ${inShard('$1')}
    and message_id = any(array(
      select $4::text union all select id from teslim.message where app_id = any($1::text[]) and event_id = $5
    ))`;

const MESSAGES = `unnest($1::text[], $2::text[]) as wanted(app_id, id), lateral (
  select * from teslim.message where app_id = wanted.app_id and id = wanted.id and ${inShard('$3')} limit 1
) as m`;

// `octet_length` reads a payload's header alone.
const READ_SIZES = `
  select m.app_id as "appId", m.id as "messageId", event_id as "eventId", coalesce(octet_length(payload), 0) as bytes from ${MESSAGES}`;

const READ_PAYLOADS = `
  select m.app_id as "appId", m.id as "messageId", kind, event_type as "eventType",
    round(date_part('epoch', created_at) * 1000) as "createdAt", payload
  from ${MESSAGES} where payload is not null`;

// Text that was copied from an envelope. Any other is sought in the payload alone, or "type" would find every message.
const ENVELOPE_FIELD = /"(id|type|timestamp|data)"\s*:\s*\S/;

function asId(text: string): string {
  return text.replace(
    /^([a-z]+_)(\w+)$/i,
    (_, prefix: string, ulid: string) => prefix.toLowerCase() + ulid.toUpperCase(),
  );
}

type Named = Pick<Delivery, 'appId' | 'id' | 'endpointId'>;

/** The deliveries in these applications that `text` names, by their own id, an attempt's, their message's, or its eventId. */
export async function findNamed(db: Database, appIds: string | string[], text: string): Promise<Named[]> {
  const values = [packId('dlv', asId(text)), packId('atmpt', asId(text)), text.toLowerCase(), text];
  const rows = await byShard(db, [appIds].flat(), String, (own) => byIndex(db)<Named>(FIND_NAMED, [own, ...values]));
  return rows.map((row) => ({ ...row, id: spellId('dlv', row.id) }));
}

type MessageKey = Pick<Delivery, 'appId' | 'messageId'>;

// A publisher may give one id to messages of two applications.
const nameOf = ({ appId, messageId }: MessageKey): string => `${appId} ${messageId}`;

function readMessages<Row>(db: Database, text: string, keys: MessageKey[]): Promise<(MessageKey & Row)[]> {
  return byShard(db, keys, appIdOf, (own, appIds) =>
    byIndex(db)<MessageKey & Row>(text, [own.map(appIdOf), own.map(({ messageId }) => messageId), appIds]),
  );
}

/** Whether each message holds the text, in its eventId or its payload. Those past the limit of one look are left out. */
async function searchMessages(db: Database, keys: MessageKey[], text: string): Promise<Map<string, boolean>> {
  const rows = await readMessages<{ eventId: string | null; bytes: number }>(db, READ_SIZES, keys);
  const messages = new Map(rows.map((row) => [nameOf(row), row]));
  const found = new Map<string, boolean>();
  const batches = new Map<number, MessageKey[]>();
  let total = 0;
  for (const key of keys) {
    if (total >= SEARCH_BYTES) break;
    const name = nameOf(key);
    const { eventId = null, bytes = 0 } = messages.get(name) ?? {};
    found.set(name, holdsTyped(text, eventId));
    if (found.get(name)) continue;
    const number = Math.floor(total / BATCH_BYTES);
    const batch = batches.get(number) ?? [];
    batch.push(key);
    batches.set(number, batch);
    total += bytes;
  }
  const holdsText = searchFor(text, nextTurn);
  for (const batch of batches.values()) {
    const read = (): Promise<(MessageKey & Sendable)[]> => readMessages(db, READ_PAYLOADS, batch);
    await searchInTurn(batch[0]?.appId, read, async (messages) => {
      for (const message of messages) {
        const body = ENVELOPE_FIELD.test(text) ? bodyOf('envelope', message) : message.payload;
        found.set(nameOf(message), await holdsText(body));
      }
    });
  }
  return found;
}

type Searched = Pick<Delivery, 'id' | 'appId' | 'endpointId' | 'messageId' | 'kind'>;

/** Says of each of these deliveries whether a search finds it. Null is "not looked at". */
export async function searchDeliveries(
  db: Database,
  deliveries: Searched[],
  text: string,
  view?: ReadOnlyView,
): Promise<Map<string, boolean | null>> {
  const named = new Set([asId(text), ...(await findNamed(db, appIdsOf(deliveries), text)).map(({ id }) => id)]);
  const isNamed = ({ id, endpointId }: Searched): boolean => named.has(id) || named.has(endpointId);
  // A notice holds an endpoint's whole URL.
  const isRead = (each: Searched): boolean => !isNamed(each) && !(each.kind === 'notice' && view?.isIn(each.appId));
  const messages = new Map(deliveries.filter(isRead).map((each) => [nameOf(each), each]));
  const found = await searchMessages(db, [...messages.values()], text);
  return new Map(deliveries.map((each) => [each.id, isRead(each) ? (found.get(nameOf(each)) ?? null) : isNamed(each)]));
}
