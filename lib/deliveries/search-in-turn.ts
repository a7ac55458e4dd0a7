import { FairLimiter } from '@/lib/base/fair-limiter';

// One for an application, however many searches it has, and room for another's.
const batchesInHand = new FairLimiter(2);
// A read that takes longer is waiting, perhaps for a node that is out of reach, and must not stop others' searches.
const LONGEST_READ_MS = 100;

/** Reads one batch of stored text and goes through it. Both use the thread that also serves publishes. */
export function searchInTurn<Row>(
  appId: string | undefined,
  read: () => Promise<Row[]>,
  search: (rows: Row[]) => Promise<void>,
): Promise<void> {
  return batchesInHand.run(appId ?? '', async (lighten) => {
    const overdue = setTimeout(() => lighten(0), LONGEST_READ_MS);
    await search(await read().finally(() => clearTimeout(overdue)));
  });
}
