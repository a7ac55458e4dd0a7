import type { Sql } from '@/lib/base/db/database';
import { ONE_SHARD, type ShardMap } from '@/lib/base/db/shard-map';
import { Refusal } from '@/lib/base/errors';
import { messageIdOfEvent, newMessageId } from '@/lib/engine/state/message-id';
import { isNoticeType } from '@/policy/notices';
import { OPERATIONAL_APP_ID } from '@/policy/operational';
import type { Instant } from '@/policy/time';
import { type Audiences, findAudiences } from './find-audiences';
import { type EarlierMessage, findEarlier, findKeys } from './find-earlier';
import { eraseSooner, insertMessages, type InsertOptions, type NewMessage } from './insert-messages';
import { type Candidate, type Known, messagesOf, nameOf, settleRequest } from './settle-request';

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
  /** The trace that its attempts continue. */
  traceContext?: string;
  /** Why its event type's schema refuses it. A repeat of a message that was accepted is answered all the same. */
  unfit?: Refusal;
  /** Only Teslim publishes notices. `subjectId` is the endpoint that a health notice is about. */
  notice?: { subjectId: string | null };
};

/** All or nothing, unless it is `partial`. `idempotencyKey` is a hash, already scoped by caller and path. */
export type PublishRequest = { drafts: Draft[]; idempotencyKey?: string; partial?: boolean };

/** The ids and uids by which these requests name their applications. */
export function namesIn(requests: PublishRequest[]): string[] {
  return requests.flatMap(({ drafts }) => drafts.map(({ app }) => app));
}

export type PublishedMessage = EarlierMessage & { payload: string; erased?: boolean };

/** What came of one draft. Only in a partial request can that be a refusal, whose path starts with the draft's index. */
export type Outcome = PublishedMessage | Refusal;

function candidatesOf(drafts: Draft[], audiences: Audiences, now: Instant): (Candidate | Refusal)[] {
  return drafts.map((draft, index) => {
    const { eventType, payload, eventId = null } = draft;
    const audience = audiences.get(draft.app);
    if (!audience) return new Refusal('no-application', { app: draft.app }).at(index, 'appId');
    if (!draft.notice && isNoticeType(eventType) && audience.appId !== OPERATIONAL_APP_ID) {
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
      traceContext: draft.traceContext,
      createdAt: new Date(now),
    };
    return { message, audience, named: ownId !== null, unfit: draft.unfit };
  });
}

type StoreOptions = InsertOptions & {
  /** Without these two, the drafts must name their applications by id, and be of one shard. */
  audiences?: Audiences;
  shards?: ShardMap;
  /** Waits until the messages of a key that has been found can be read. */
  afterKeys?: () => Promise<void>;
};

/**
 * Publishes several requests at once, and says how many messages were new.
 * It takes no lock before it inserts, so a race for one id or key ends in a unique violation: try again, and it finds the winner.
 */
export async function storeDrafts(
  sql: Sql,
  requests: PublishRequest[],
  now: Instant,
  options: StoreOptions = {},
): Promise<{ results: (Outcome[] | Refusal)[]; stored: number }> {
  const { shards = ONE_SHARD } = options;
  const audiences = options.audiences ?? (await findAudiences(sql, namesIn(requests)));
  const prepared = requests.map((request) => ({ request, candidates: candidatesOf(request.drafts, audiences, now) }));
  const named = prepared.flatMap(({ candidates }) =>
    candidates.flatMap((each) => (each instanceof Refusal || !each.named ? [] : each.message)),
  );
  const keys = await findKeys(
    sql,
    requests.flatMap(({ idempotencyKey }) => idempotencyKey ?? []),
    now,
  );
  if (keys.length > 0) await options.afterKeys?.();
  const earlier: EarlierMessage[] = [];
  for (const wanted of shards.split([...named, ...keys.flatMap(messagesOf)], ({ appId }) => appId))
    earlier.push(...(await findEarlier(sql, wanted)));
  const known: Known = {
    messages: new Map(earlier.map((message) => [nameOf(message), message])),
    keys: new Map(keys.map((used) => [used.key, used])),
    fresh: new Map(),
    freshKeys: [],
    erasing: [],
  };
  const results = prepared.map(({ request, candidates }) => settleRequest(request, candidates, known));
  // The insert comes last, since it may commit by itself, and whoever gets an error takes it that nothing was stored.
  for (const repeats of shards.split(known.erasing, ({ appId }) => appId)) await eraseSooner(sql, repeats, options);
  const fresh = [...known.fresh.values()];
  await insertMessages(sql, fresh, known.freshKeys, now, options);
  return { results, stored: fresh.filter(({ message }) => message.kind === 'message').length };
}
