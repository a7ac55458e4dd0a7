import { hash } from 'node:crypto';
import { Client, timeEach } from '@/bench/client';
import { interleave, percentile, printFigures, printRatio } from '@/bench/figures';
import { using } from '@/bench/processes';
import { addFleet, addHistory, daysAgo, settleTables } from '@/bench/seed';
import type { Site, Stage } from '@/bench/stage';

const APP = '/app/app_quick_0';

function isoDaysAgo(days: number): string {
  return new Date(daysAgo(days)).toISOString();
}

const READS = {
  list: `${APP}/delivery`,
  'by endpoint': `${APP}/delivery?endpoint_id=ep_quick_0`,
  'by message': `${APP}/delivery?msg_id=${hash('md5', 'quick0')}`,
  'by kind': `${APP}/delivery?kind=test`,
  'by status': `${APP}/delivery?status=dead`,
  'by event type': `${APP}/delivery?event_types=refund.issued`,
  'by status code': `${APP}/delivery?status_code=502`,
  'by time': `${APP}/delivery?after=${isoDaysAgo(20)}&before=${isoDaysAgo(10)}`,
  'by absent text': `${APP}/delivery?q=nowhere`,
  'chart of 30 days': `${APP}/chart?after=${isoDaysAgo(30)}`,
  overview: `${APP}/overview`,
};

/** Five applications share the deliveries, so the one that is read has a fifth of them. */
function withHistory(stage: Stage, count: number, work: (client: Client) => Promise<void>): Promise<void> {
  return stage.withSite(async (site: Site) => {
    await addHistory(site, await addFleet(site, 'quick', 5), count, { since: daysAgo(29), until: daysAgo(0) });
    await settleTables(site);
    await using(site.teslim('start'), ({ address }) => work(new Client(address)));
  });
}

export async function lists(stage: Stage): Promise<void> {
  await withHistory(stage, 500_000, (small) =>
    withHistory(stage, 5_000_000, async (large) => {
      for (const [name, path] of Object.entries(READS)) {
        const time = (client: Client) => async (): Promise<number> =>
          percentile(await timeEach(20, () => client.call('GET', path)), 0.5);
        const { few, many } = await interleave({ few: time(small), many: time(large) });
        printFigures({ [`${name}, 500,000`]: few, [`${name}, five million`]: many }, 'ms');
        printRatio('times as long', many, few);
      }
    }),
  );
}
