import type { Sql } from '@/lib/base/db/database';
import { spellId } from '@/lib/base/ids';
import { filteredBy } from '@/policy/filter';
import { OPERATIONAL_APP_ID } from '@/policy/operational';
import type { Instant } from '@/policy/time';
import { findAudiences } from './find-audiences';
import { type Draft, storeDrafts } from './store-drafts';

type Data = { msgId?: string; lastAttempt?: { id: string; responseStatusCode: number; timestamp: string } };

/** The outbox has an event's `data`, as SQL wrote it. */
function bodyOf({ eventType, payload }: Draft, now: Instant): string {
  const data = JSON.parse(payload) as Data;
  const { lastAttempt } = data;
  if (lastAttempt) {
    lastAttempt.id = spellId('atmpt', lastAttempt.id);
    lastAttempt.timestamp = new Date(lastAttempt.timestamp).toISOString();
  } else if (data.msgId) {
    // It expired before any attempt. Svix's SDKs cannot read the event without one.
    data.lastAttempt = { id: '', responseStatusCode: 0, timestamp: new Date(now).toISOString() };
  }
  return JSON.stringify({ type: eventType, data });
}

/** Publishes the outbox's operational events. One that no endpoint wants is not stored. */
export async function publishEvents(
  sql: Sql,
  events: Draft[],
  now: Instant,
  waking: { live?: boolean },
): Promise<void> {
  if (events.length === 0) return;
  const audiences = await findAudiences(sql, [OPERATIONAL_APP_ID], { operational: true });
  const endpoints = audiences.get(OPERATIONAL_APP_ID)?.endpoints ?? [];
  const requests = events
    .filter(({ eventType }) => endpoints.some((endpoint) => !filteredBy(endpoint, { eventType, channels: [] })))
    // Under the row's id, the body would be taken for another payload of the same message.
    .map((event) => ({ drafts: [{ ...event, id: null, payload: bodyOf(event, now) }] }));
  await storeDrafts(sql, requests, now, { audiences, ...waking });
}
