import { createHash } from 'node:crypto';
import type { Sql } from '@/lib/base/db/database';
import { Refusal } from '@/lib/base/errors';
import { keyReused } from '@/lib/base/idempotency';
import { messageIdOfEvent, newMessageId } from '@/lib/engine/state/message-id';
import { isNoticeType } from '@/policy/notices';
import { type Difference, differenceOf } from '@/policy/repeat';
import type { Instant } from '@/policy/time';
import { type Audience, type Audiences, findAudiences } from './find-audiences';
import { type EarlierMessage, findEarlier, findKeys, hasPayload, type MessageKey } from './find-earlier';
import { eraseSooner, insertMessages, type InsertOptions, type NewMessage, type PublishKey } from './insert-messages';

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
  orderingKey?: string | null;
  /** For how long at most its content may be kept. */
  keepMs?: number | null;
  /** Only Teslim publishes notices. `subjectId` is the endpoint that a health notice is about. */
  notice?: { subjectId: string | null };
};

/** All or nothing. `idempotencyKey` is a hash, already scoped by caller and path. */
export type PublishRequest = { drafts: Draft[]; idempotencyKey?: string };

/** The ids and uids by which these requests name their applications. */
export function namesIn(requests: PublishRequest[]): string[] {
  return requests.flatMap(({ drafts }) => drafts.map(({ app }) => app));
}

export type PublishedMessage = EarlierMessage & { payload: string; erased?: boolean };

/** What came of one draft. */
export type Outcome = PublishedMessage;

type Candidate = { message: NewMessage; audience: Audience; named: boolean };

function candidatesOf(drafts: Draft[], audiences: Audiences, now: Instant): Candidate[] | Refusal {
  const candidates: Candidate[] = [];
  for (const [index, draft] of drafts.entries()) {
    const { eventType, payload, eventId = null } = draft;
    const audience = audiences.get(draft.app);
    if (!audience) return new Refusal('no-application', { app: draft.app }).at(index, 'appId');
    if (!draft.notice && isNoticeType(eventType)) {
      return new Refusal('notice-type', { type: eventType }).at(index, 'eventType');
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
      orderingKey: draft.orderingKey ?? null,
      eraseAt: draft.keepMs ? new Date(now + draft.keepMs) : null,
      subjectId: draft.notice?.subjectId ?? null,
      createdAt: new Date(now),
    };
    candidates.push({ message, audience, named: ownId !== null });
  }
  return candidates;
}

/** What has been published before, or earlier in this same commit, and what that commit is to add. */
type Known = {
  messages: Map<string, EarlierMessage>;
  keys: Map<string, PublishKey>;
  fresh: Map<string, Candidate>;
  freshKeys: PublishKey[];
  /** Repeats of stored messages that ask for their content to be erased by some time. */
  erasing: NewMessage[];
};

const nameOf = ({ appId, id }: MessageKey): string => `${appId} ${id}`;

function messagesOf({ appIds, messageIds }: PublishKey): MessageKey[] {
  return messageIds.map((id, index) => ({ appId: appIds[index] ?? '', id }));
}

function digestOf(drafts: Draft[]): string {
  const digest = createHash('sha256');
  for (const { app, eventType, eventId, id, channels, tags, orderingKey, keepMs, payload } of drafts) {
    digest.update(
      JSON.stringify([
        app,
        eventType,
        eventId,
        id,
        channels?.toSorted() ?? [],
        tags?.toSorted() ?? [],
        orderingKey,
        keepMs,
        payload.length,
      ]),
    );
    digest.update(payload);
  }
  return digest.digest().toString('base64url', 0, 16);
}

function differenceFrom(first: EarlierMessage, message: NewMessage): Difference | null {
  return differenceOf(first, message, { samePayload: hasPayload(first, message.payload) });
}

function answerOf(first: EarlierMessage, { payload }: NewMessage): PublishedMessage {
  return { ...first, payload, erased: first.payload === null };
}

/** The first answer to a key, if this request is the one that got it. */
function repeat(used: PublishKey, digest: string, candidates: Candidate[], known: Known): PublishedMessage[] | Refusal {
  if ((used.digest ?? digest) !== digest) return keyReused();
  // Not by their places: release 0.1 left out of a key the messages that only repeated an event.
  const named = new Set(candidates.flatMap(({ named, message }) => (named ? nameOf(message) : [])));
  const unnamed = messagesOf(used)
    .map(nameOf)
    .filter((name) => !named.has(name))
    .reverse();
  const published = candidates.flatMap(({ named, message }) => {
    const first = known.messages.get((named ? nameOf(message) : unnamed.pop()) ?? '');
    return first?.appId === message.appId && !differenceFrom(first, message) ? answerOf(first, message) : [];
  });
  return published.length === candidates.length && unnamed.length === 0 ? published : keyReused();
}

/** Settles one request's messages against those that are known, and enters the new ones. */
function admit(candidates: Candidate[], known: Known): PublishedMessage[] | Refusal {
  const published: PublishedMessage[] = [];
  const added = new Map<string, Candidate>();
  for (const [index, candidate] of candidates.entries()) {
    const { message } = candidate;
    const first: EarlierMessage | undefined =
      added.get(nameOf(message))?.message ?? known.messages.get(nameOf(message));
    const difference = first && differenceFrom(first, message);
    if (difference) {
      const path = [index, message.eventId === null || difference === 'other-event-id' ? 'id' : 'eventId'];
      return new Refusal(difference, { id: message.id }).at(...path);
    }
    const isNew = !first || first.unpublished;
    // A worker has yet to store the first, and will find this one in its place.
    if (first?.unpublished) Object.assign(message, { eventId: first.eventId, tags: first.tags });
    if (isNew) added.set(nameOf(message), candidate);
    published.push(isNew ? message : answerOf(first, message));
  }
  for (const [name, candidate] of added) {
    known.messages.set(name, candidate.message);
    known.fresh.set(name, candidate);
  }
  for (const { message } of candidates) {
    if (!message.eraseAt) continue;
    const unstored = known.fresh.get(nameOf(message));
    if (!unstored) known.erasing.push(message);
    else if (!unstored.message.eraseAt || message.eraseAt < unstored.message.eraseAt)
      unstored.message.eraseAt = message.eraseAt;
  }
  return published;
}

function settle(
  { drafts, idempotencyKey: key }: PublishRequest,
  candidates: Candidate[],
  known: Known,
): PublishedMessage[] | Refusal {
  if (!key) return admit(candidates, known);
  const [used, digest] = [known.keys.get(key), digestOf(drafts)];
  if (used) return repeat(used, digest, candidates, known);
  const published = admit(candidates, known);
  if (published instanceof Refusal) return published;
  const fresh = { key, digest, appIds: published.map(({ appId }) => appId), messageIds: published.map(({ id }) => id) };
  known.keys.set(key, fresh);
  known.freshKeys.push(fresh);
  return published;
}

/**
 * Publishes several requests at once, each all or nothing, and says how many messages were new.
 * It takes no lock before it inserts, so a race for one id or key ends in a unique violation: try again, and it finds the winner.
 */
export async function storeDrafts(
  sql: Sql,
  requests: PublishRequest[],
  now: Instant,
  options: InsertOptions & { audiences?: Audiences } = {},
): Promise<{ results: (PublishedMessage[] | Refusal)[]; stored: number }> {
  const audiences = options.audiences ?? (await findAudiences(sql, namesIn(requests)));
  const prepared = requests.map((request) => ({ request, candidates: candidatesOf(request.drafts, audiences, now) }));
  const named = prepared.flatMap(({ candidates }) =>
    candidates instanceof Refusal ? [] : candidates.flatMap(({ named, message }) => (named ? message : [])),
  );
  const keys = await findKeys(
    sql,
    requests.flatMap(({ idempotencyKey }) => idempotencyKey ?? []),
    now,
  );
  const earlier = await findEarlier(sql, [...named, ...keys.flatMap(messagesOf)]);
  const known: Known = {
    messages: new Map(earlier.map((message) => [nameOf(message), message])),
    keys: new Map(keys.map((used) => [used.key, used])),
    fresh: new Map(),
    freshKeys: [],
    erasing: [],
  };
  const results = prepared.map(({ request, candidates }) =>
    candidates instanceof Refusal ? candidates : settle(request, candidates, known),
  );
  // The insert comes last, since it may commit by itself, and whoever gets an error takes it that nothing was stored.
  await eraseSooner(sql, known.erasing, options);
  const fresh = [...known.fresh.values()];
  await insertMessages(sql, fresh, known.freshKeys, now, options);
  return { results, stored: fresh.filter(({ message }) => message.kind === 'message').length };
}
