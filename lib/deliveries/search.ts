import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Database } from '@/lib/base/db/database';
import { byIndex } from '@/lib/base/db/planning';
import { packId, spellId } from '@/lib/base/ids';
import { bodyOf, type Sendable } from '@/lib/engine/send/body';
import { inRange } from '@/lib/engine/state/ranges';
import { holdsTyped } from '@/policy/fold';
import { searchFor } from '@/policy/search';
import type { Delivery } from './read-rows';

// How much payload one look may search.
const SEARCH_BYTES = 16 * 1024 * 1024;

// Payloads are read and searched on the thread that also serves publishes, so both go in small pieces.
const BATCH_BYTES = 256 * 1024;

const FIND_NAMED = `
  select id, endpoint_id as "endpointId" from teslim.delivery where app_id = $1 and id = any(array(
    select $2::uuid
    union all
    select a.delivery_id from teslim.endpoint e, lateral (
      select delivery_id from teslim.attempt a where ${inRange('a', 'e.id', 'attempts')} and a.id = $3::uuid limit 1
    ) as a where e.app_id = $1
    union all
    select id from teslim.delivery where message_id = any(array(
      select $4::text union all select id from teslim.message where app_id = $1 and event_id = $5
    ))
  ))`;

// `octet_length` reads a payload's header alone.
const READ_SIZES = `
  select id, event_id as "eventId", coalesce(octet_length(payload), 0) as bytes
  from teslim.message where app_id = $1 and id = any($2::text[])`;

const READ_PAYLOADS = `
  select id as "messageId", kind, event_type as "eventType", round(date_part('epoch', created_at) * 1000) as "createdAt", payload
  from teslim.message where app_id = $1 and id = any($2::text[]) and payload is not null`;

// Text that was copied from an envelope. Any other is sought in the payload alone, or "type" would find every message.
const ENVELOPE_FIELD = /"(id|type|timestamp|data)"\s*:\s*\S/;

function asId(text: string): string {
  return text.replace(
    /^([a-z]+_)(\w+)$/i,
    (_, prefix: string, ulid: string) => prefix.toLowerCase() + ulid.toUpperCase(),
  );
}

/** The deliveries that `text` names, by their own id, an attempt's, their message's, or its eventId. */
export async function findNamed(
  db: Database,
  appId: string,
  text: string,
): Promise<Pick<Delivery, 'id' | 'endpointId'>[]> {
  const values = [appId, packId('dlv', asId(text)), packId('atmpt', asId(text)), text.toLowerCase(), text];
  const rows = await byIndex(db)<{ id: string; endpointId: string }>(FIND_NAMED, values);
  return rows.map((row) => ({ ...row, id: spellId('dlv', row.id) }));
}

/** Whether each message holds the text, in its eventId or its payload. Those past the limit of one look are left out. */
async function searchMessages(db: Database, appId: string, ids: string[], text: string): Promise<Map<string, boolean>> {
  const sql = byIndex(db);
  const rows = await sql<{ id: string; eventId: string | null; bytes: number }>(READ_SIZES, [appId, ids]);
  const messages = new Map(rows.map((row) => [row.id, row]));
  const found = new Map<string, boolean>();
  const batches = new Map<number, string[]>();
  let total = 0;
  for (const id of ids) {
    if (total >= SEARCH_BYTES) break;
    const { eventId = null, bytes = 0 } = messages.get(id) ?? {};
    found.set(id, holdsTyped(text, eventId));
    if (found.get(id)) continue;
    const number = Math.floor(total / BATCH_BYTES);
    const batch = batches.get(number) ?? [];
    batch.push(id);
    batches.set(number, batch);
    total += bytes;
  }
  const holdsText = searchFor(text, nextTurn);
  for (const batch of batches.values()) {
    for (const message of await sql<Sendable>(READ_PAYLOADS, [appId, batch])) {
      found.set(
        message.messageId,
        await holdsText(ENVELOPE_FIELD.test(text) ? bodyOf('envelope', message) : message.payload),
      );
    }
  }
  return found;
}

type Searched = Pick<Delivery, 'id' | 'appId' | 'endpointId' | 'messageId' | 'kind'>;

/** Says of each of these deliveries of one application whether a search finds it. Null is "not looked at". */
export async function searchDeliveries(
  db: Database,
  deliveries: Searched[],
  { text, skipsNotices }: { text: string; skipsNotices?: boolean },
): Promise<Map<string, boolean | null>> {
  const appId = deliveries[0]?.appId;
  if (!appId) return new Map();
  const named = new Set([asId(text), ...(await findNamed(db, appId, text)).map(({ id }) => id)]);
  const isNamed = ({ id, endpointId }: Searched): boolean => named.has(id) || named.has(endpointId);
  const isRead = (each: Searched): boolean => !isNamed(each) && !(skipsNotices && each.kind === 'notice');
  const messageIds = new Set(deliveries.filter(isRead).map(({ messageId }) => messageId));
  const found = await searchMessages(db, appId, [...messageIds], text);
  return new Map(
    deliveries.map((each) => [each.id, isRead(each) ? (found.get(each.messageId) ?? null) : isNamed(each)]),
  );
}
