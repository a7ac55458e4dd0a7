export const PRIORITIES = ['high', 'normal', 'low'] as const;
export type Priority = (typeof PRIORITIES)[number];

/** An endpoint's requests are dealt in cycles of this many: twelve for `high`, three for `normal` and one for `low`. */
export const CYCLE = 16;

/** Whose request this is, and who gets it if they have nothing due. `high` never waits for two in a row. */
function claimsTo(place: number): readonly Priority[] {
  if (place % CYCLE === CYCLE - 1) return ['low', 'normal', 'high'];
  return place % 4 === 3 ? ['normal', 'high', 'low'] : PRIORITIES;
}

/**
 * The order in which due deliveries go, from an endpoint's request number `place` on. Each priority keeps its own order.
 * Shares, and not a head start in time, since any head start is used up by a backlog that is old enough.
 */
export function inPriorityOrder<Delivery extends { priority?: Priority }>(due: Delivery[], place: number): Delivery[] {
  if (due.every(({ priority }) => priority === due[0]?.priority)) return due;
  const lines: Record<Priority, Delivery[]> = { high: [], normal: [], low: [] };
  for (const delivery of due.toReversed()) lines[delivery.priority ?? 'normal'].push(delivery);
  return due.flatMap((_, index) => {
    const served = claimsTo(place + index).find((priority) => lines[priority].length > 0);
    return (served && lines[served].pop()) ?? [];
  });
}
