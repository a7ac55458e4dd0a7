/** A count that stops at a bound, so that it takes no longer as the table grows. Unless `exact`, there may be more: about `estimate`, if that is known. */
export type Count = { count: number; exact: boolean; estimate?: number };

export type Pending = { pending: Count; oldestPendingAt: Date | null };

/** For a query that looked for one row more than `limit`. */
export function countUpTo(found: number, limit: number): Count {
  return { count: Math.min(found, limit), exact: found <= limit };
}

export function sumPending(parts: Pending[]): Pending {
  const sum: Pending = { pending: { count: 0, exact: true }, oldestPendingAt: null };
  for (const { pending, oldestPendingAt: at } of parts) {
    sum.pending = { count: sum.pending.count + pending.count, exact: sum.pending.exact && pending.exact };
    if (at && (!sum.oldestPendingAt || at < sum.oldestPendingAt)) sum.oldestPendingAt = at;
  }
  return sum;
}
