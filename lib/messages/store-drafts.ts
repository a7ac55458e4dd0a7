import type { Sql } from '@/lib/db/database';
import { Refusal } from '@/lib/errors';
import { isNoticeType } from '@/policy/notices';
import type { Instant } from '@/policy/time';
import { type Audience, findAudiences } from './find-audiences';
import { findEarlier, type StoredMessage } from './find-earlier';
import { type FindWorker, insertMessages, type NewMessage } from './insert-messages';
import { messageIdOfEvent, newMessageId } from './message-id';

export type Draft = {
  /** The application's id or uid. */
  app: string;
  eventType: string;
  /** JSON text, already checked against the limits. */
  payload: string;
  eventId?: string | null;
  id?: string | null;
  channels?: string[] | null;
  tags?: string[] | null;
  /** A hash, already scoped by caller, path and place in the batch. */
  idempotencyKey?: string | null;
  /** Only Teslim publishes notices. `subjectId` is the endpoint that a health notice is about. */
  notice?: { subjectId: string | null };
};

export type PublishedMessage = Omit<StoredMessage, 'idempotencyKey' | 'payload'> & { payload: string };

type Candidate = { message: NewMessage; audience: Audience; named: boolean };

function candidatesOf(drafts: Draft[], audiences: Map<string, Audience>, now: Instant): Candidate[] | Refusal {
  const candidates: Candidate[] = [];
  for (const [index, draft] of drafts.entries()) {
    const { eventType, payload, eventId = null } = draft;
    const audience = audiences.get(draft.app);
    if (!audience) return new Refusal('not-found', `There is no application "${draft.app}".`, [index, 'appId']);
    if (!draft.notice && isNoticeType(eventType)) {
      return new Refusal('invalid', `"${eventType}" is a notice, which only Teslim publishes`, [index, 'eventType']);
    }
    const { appId } = audience;
    const ownId = draft.id ?? (eventId === null ? null : messageIdOfEvent(appId, eventType, eventId));
    const message: NewMessage = {
      appId,
      id: ownId ?? newMessageId(now),
      kind: draft.notice ? 'notice' : 'message',
      eventType,
      eventId,
      payload,
      channels: draft.channels ?? [],
      tags: draft.tags ?? [],
      idempotencyKey: draft.idempotencyKey ?? null,
      subjectId: draft.notice?.subjectId ?? null,
      createdAt: new Date(now),
    };
    candidates.push({ message, audience, named: ownId !== null });
  }
  return candidates;
}

/** The names under which publishing a message again finds it, the idempotency key first. */
function namesOf({ idempotencyKey, appId, id }: StoredMessage): string[] {
  return idempotencyKey ? [idempotencyKey, `${appId} ${id}`] : [`${appId} ${id}`];
}

/** Settles one request against the messages that are `known`, and adds its new ones to them and to `fresh`. */
function admit(
  candidates: Candidate[],
  known: Map<string, StoredMessage>,
  fresh: Candidate[],
): PublishedMessage[] | Refusal {
  const published: PublishedMessage[] = [];
  const added: Candidate[] = [];
  for (const [index, candidate] of candidates.entries()) {
    const { message } = candidate;
    const first = namesOf(message)
      .map((name) => known.get(name))
      .find(Boolean);
    const repeated = first?.idempotencyKey && first.idempotencyKey === message.idempotencyKey;
    if (!first) {
      for (const name of namesOf(message)) known.set(name, message);
      added.push(candidate);
    } else if (
      !repeated &&
      (first.eventType !== message.eventType || (first.payload ?? message.payload) !== message.payload)
    ) {
      for (const name of added.flatMap((undone) => namesOf(undone.message))) known.delete(name);
      const differing = first.eventType === message.eventType ? 'payload' : 'event type';
      const path = [index, message.eventId === null ? 'id' : 'eventId'];
      return new Refusal('conflict', `Message ${first.id} has already been published with another ${differing}.`, path);
    }
    published.push(first ? { ...first, payload: first.payload ?? message.payload } : message);
  }
  fresh.push(...added);
  return published;
}

/**
 * Publishes several requests at once, each all or nothing, and says how many messages were new.
 * It takes no lock before it inserts, so a race for one id ends in a unique violation: try again, and it finds the winner.
 */
export async function storeDrafts(
  sql: Sql,
  requests: Draft[][],
  now: Instant,
  findWorker?: FindWorker,
): Promise<{ results: (PublishedMessage[] | Refusal)[]; stored: number }> {
  const audiences = await findAudiences(
    sql,
    requests.flat().map(({ app }) => app),
  );
  const prepared = requests.map((drafts) => candidatesOf(drafts, audiences, now));

  const all = prepared.flatMap((candidates) => (candidates instanceof Refusal ? [] : candidates));
  const ids = all.filter(({ named }) => named).map(({ message }) => message);
  const keys = all.flatMap(({ message }) => message.idempotencyKey ?? []);
  const earlier = await findEarlier(sql, ids, keys, now);
  const known = new Map(earlier.flatMap((message) => namesOf(message).map((name) => [name, message] as const)));

  const fresh: Candidate[] = [];
  const results = prepared.map((candidates) =>
    candidates instanceof Refusal ? candidates : admit(candidates, known, fresh),
  );
  await insertMessages(sql, fresh, now, findWorker);
  return { results, stored: fresh.filter(({ message }) => message.kind === 'message').length };
}
