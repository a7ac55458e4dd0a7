import type { Database } from '@/lib/base/db/database';
import { isDeadlock, sqlStateOf } from '@/lib/base/db/faults';
import type { Vault } from '@/lib/base/secrets/vault';
import { maskResponses } from './mask-responses';
import { correctCounters } from './move-counters';
import { moveRows } from './move-rows';
import { withOldTables } from './stage';

// A message's deliveries move together, with their attempts. So whatever is concluded from those that are in the new
// tables is right: that it has arrived, or has been missed.

export type Mover = { db: Database; vault: Vault | null };

/** `stuck` counts messages with a row that the new tables refuse. All their rows stay in the old ones. */
export type Outcome = { deliveries: number; stuck: number };

// PostgreSQL's classes for a bad value, a broken constraint, and a value too large for an index.
const BAD_ROW = /^(22|23|54)/;

export function sumOf(outcomes: Outcome[]): Outcome {
  return outcomes.reduce((a, b) => ({ deliveries: a.deliveries + b.deliveries, stuck: a.stuck + b.stuck }));
}

/** Any number of processes may ask for the same messages at once. */
export async function moveMessages(mover: Mover, messageIds: string[]): Promise<Outcome> {
  if (messageIds.length === 0) return { deliveries: 0, stuck: 0 };
  try {
    const deliveries = await withOldTables(mover.db, async (sql) => {
      const moved = await moveRows(sql, messageIds);
      await maskResponses(sql, mover.vault, moved.quoting);
      await correctCounters(sql, moved.corrections);
      return moved.deliveries;
    });
    return { deliveries: deliveries ?? 0, stuck: 0 };
  } catch (error) {
    if (isDeadlock(error)) return moveMessages(mover, messageIds);
    if (!BAD_ROW.test(sqlStateOf(error) ?? '')) throw error;
    if (messageIds.length === 1) return { deliveries: 0, stuck: 1 };
    const half = Math.floor(messageIds.length / 2);
    const first = await moveMessages(mover, messageIds.slice(0, half));
    return sumOf([first, await moveMessages(mover, messageIds.slice(half))]);
  }
}
