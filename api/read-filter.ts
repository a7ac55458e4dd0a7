import type { FilterQuery } from '@/api/schemas/delivery-filter';
import type { Scope } from '@/lib/access/scope';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import type { DeliveryFilter } from '@/lib/deliveries/filter';
import { requireMessages } from '@/lib/deliveries/find';

const PERIODS = [
  ['after', 'before'],
  ['attempt_after', 'attempt_before'],
] as const;

/** What a caller's filter means, to the list, the count and Recover alike. */
export async function readFilter(ctx: Context, scope: Scope, query: FilterQuery): Promise<DeliveryFilter> {
  for (const [start, end] of PERIODS) {
    const [from, to] = [query[start], query[end]];
    if (from && to && from > to) throw new Refusal('ends-before-start', { start }).at('query', end);
  }
  return {
    messageIds: query.msg_id ? (await requireMessages(ctx, scope, query.msg_id)).map(({ id }) => id) : undefined,
    kinds: query.kind,
    statuses: query.status,
    eventTypes: query.event_types,
    results: query.status_code,
    after: query.after?.getTime(),
    before: query.before?.getTime(),
    attemptResults: query.attempt_code,
    attemptAfter: query.attempt_after?.getTime(),
    attemptBefore: query.attempt_before?.getTime(),
    text: query.q,
  };
}
