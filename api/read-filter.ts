import type { FilterQuery } from '@/api/schemas/delivery-filter';
import type { Caller } from '@/lib/access/caller';
import { isReadOnlyIn, type Scope } from '@/lib/access/scope';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import type { CallerFilter } from '@/lib/deliveries/filter';
import { requireMessages } from '@/lib/deliveries/find';
import { maskFor } from '@/lib/deliveries/show-responses';

const PERIODS = [
  ['after', 'before'],
  ['attempt_after', 'attempt_before'],
] as const;

/** What a caller's filter means in any application: all but `msg_id`. */
export function filterOf(ctx: Context, caller: Caller, query: FilterQuery): CallerFilter {
  for (const [start, end] of PERIODS) {
    const [from, to] = [query[start], query[end]];
    if (from && to && from > to) throw new Refusal('ends-before-start', { start }).at('query', end);
  }
  return {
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
    responseText: query.response_q,
    readOnlyView: { isIn: (appId) => isReadOnlyIn(caller, appId), maskFor: (attempts) => maskFor(ctx, attempts) },
  };
}

/** What a caller's filter means, to the list, the count and Recover alike. */
export async function readFilter(ctx: Context, scope: Scope, query: FilterQuery): Promise<CallerFilter> {
  const { readOnlyView, ...filter } = filterOf(ctx, scope.caller, query);
  const messageIds = query.msg_id ? (await requireMessages(ctx, scope, query.msg_id)).map(({ id }) => id) : undefined;
  return { ...filter, messageIds, ...(scope.readOnly && { readOnlyView }) };
}
