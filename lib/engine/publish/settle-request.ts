import { createHash } from 'node:crypto';
import { Refusal } from '@/lib/base/errors';
import { keyReused } from '@/lib/base/idempotency';
import { type Difference, differenceOf } from '@/policy/repeat';
import type { Audience } from './find-audiences';
import { type EarlierMessage, hasPayload, type MessageKey } from './find-earlier';
import type { NewMessage, PublishKey } from './insert-messages';
import type { Draft, Outcome, PublishedMessage, PublishRequest } from './store-drafts';

/** A draft as it would be stored. One that is `named` has an id that its publisher can give again. */
export type Candidate = { message: NewMessage; audience: Audience; named: boolean; unfit?: Refusal };

/** What has been published before, or earlier in this same commit, and what that commit is to add. */
export type Known = {
  messages: Map<string, EarlierMessage>;
  keys: Map<string, PublishKey>;
  fresh: Map<string, Candidate>;
  freshKeys: PublishKey[];
  /** Repeats of stored messages that ask for their content to be erased by some time. */
  erasing: NewMessage[];
};

export const nameOf = ({ appId, id }: MessageKey): string => `${appId} ${id}`;

export function messagesOf({ appIds, messageIds }: PublishKey): MessageKey[] {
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

/** The first answer to a key, if these are the messages that got it. */
function repeat(used: PublishKey, candidates: Candidate[], known: Known): PublishedMessage[] | Refusal {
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
    if (!first && candidate.unfit) return candidate.unfit.copyAt(index, ...candidate.unfit.path);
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

/** The first answer to a partial request's key. A row that was refused stays so, even if its cause has gone. */
function repeatPartly(used: PublishKey, rows: (Candidate | Refusal)[], known: Known): Outcome[] {
  const refusals = new Map(used.refusals?.map((refusal) => [refusal.path[0], refusal]));
  const stored = messagesOf(used).map(nameOf).reverse();
  return rows.map((row, index) => {
    const refused = refusals.get(index);
    if (refused) return new Refusal(refused.reason, refused.params as never).at(...refused.path);
    const first = known.messages.get(stored.pop() ?? '');
    if (row instanceof Refusal) return row;
    return first ? answerOf(first, row.message) : keyReused().at(index);
  });
}

function admitEach(rows: (Candidate | Refusal)[], known: Known): Outcome[] {
  return rows.flatMap<Outcome>((row, index) => {
    if (row instanceof Refusal) return row;
    const admitted = admit([row], known);
    return admitted instanceof Refusal ? admitted.at(index, ...admitted.path.slice(1)) : admitted;
  });
}

/** A request of which nothing was published does not use its key up. */
function enterKey(key: string, digest: string, outcomes: Outcome[], known: Known): void {
  const published = outcomes.flatMap((outcome) => (outcome instanceof Refusal ? [] : outcome));
  if (published.length === 0) return;
  const refusals = outcomes
    .filter((outcome) => outcome instanceof Refusal)
    .map(({ reason, params, path }) => ({ reason, params, path }));
  const fresh = {
    key,
    digest,
    appIds: published.map(({ appId }) => appId),
    messageIds: published.map(({ id }) => id),
    refusals: refusals.length > 0 ? refusals : null,
  };
  known.keys.set(key, fresh);
  known.freshKeys.push(fresh);
}

/** Says what comes of each of a request's drafts, or why nothing does, and enters in `known` what is to be stored. */
export function settleRequest(
  { drafts, idempotencyKey: key, partial }: PublishRequest,
  rows: (Candidate | Refusal)[],
  known: Known,
): Outcome[] | Refusal {
  const refusal = rows.find((row) => row instanceof Refusal);
  if (refusal && !partial) return refusal;
  const digest = key ? `${partial ? 'partial ' : ''}${digestOf(drafts)}` : '';
  const used = key && known.keys.get(key);
  if (used) {
    if (partial) return used.digest === digest ? repeatPartly(used, rows, known) : keyReused();
    return (used.digest ?? digest) === digest ? repeat(used, rows as Candidate[], known) : keyReused();
  }
  const outcomes = partial ? admitEach(rows, known) : admit(rows as Candidate[], known);
  if (key && !(outcomes instanceof Refusal)) enterKey(key, digest, outcomes, known);
  return outcomes;
}
