import { drainSite } from '@/bench/contenders';
import { interleave, printFigures, printRatio } from '@/bench/figures';
import { addBacklog, addFleet, settleTables } from '@/bench/seed';
import type { Stage } from '@/bench/stage';

const ENDPOINTS = 10;
const BACKLOG = 10_000;
const STUCK = 3000;

const GIVE_KEYS = `update teslim.pending_delivery set ordering_key = case when seq <= $2 then 'stuck' else 'key-' || seq % $1 end`;

const PUT_IN_RETRY = `
  update teslim.pending_delivery set track = 'held', attempt_count = 1, reason = 'backoff', due_at = now() + interval '1 day'
  where ordering_key = 'stuck' and seq = 1`;

/** Each ordered endpoint has this many `keys`, and before them `stuck` messages of another, whose first is in retry. */
function drain(stage: Stage, lines?: { keys: number; stuck?: number }): Promise<number> {
  return stage.withSite(async (site) => {
    const { sql } = site.ctx.db;
    const stuck = lines?.stuck ?? 0;
    await addBacklog(site, await addFleet(site, 'quick', ENDPOINTS), BACKLOG + ENDPOINTS * stuck);
    if (lines) {
      await sql('update teslim.endpoint set ordered = true');
      await sql(GIVE_KEYS, [lines.keys, stuck]);
      await sql(PUT_IN_RETRY);
    }
    await settleTables(site);
    return drainSite(stage, site, BACKLOG, ENDPOINTS * stuck);
  });
}

export async function ordering(stage: Stage): Promise<void> {
  const rates = await interleave({
    unordered: () => drain(stage),
    'one key': () => drain(stage, { keys: 1 }),
    '50 keys': () => drain(stage, { keys: 50 }),
    'a key for each message': () => drain(stage, { keys: BACKLOG }),
    '50 keys beside a stuck one': () => drain(stage, { keys: 50, stuck: STUCK }),
  });
  printFigures(rates, 'a second');
  printRatio('50 keys, as a share of the unordered rate', rates['50 keys'], rates.unordered);
  printRatio('share that is left beside a stuck key', rates['50 keys beside a stuck one'], rates['50 keys']);
}
