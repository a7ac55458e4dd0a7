import { interleave, printFigures, printRatio } from '@/bench/figures';
import { peakMegabytes, using } from '@/bench/processes';
import { addBacklog, addFleet, settleTables } from '@/bench/seed';
import type { Site, Stage } from '@/bench/stage';
import { MAX_PAYLOAD_BYTES } from '@/lib/engine/publish/limits';

const ENDPOINTS = 100;
const DELIVERED = 20_000;

/** The worker's largest resident size, in MB, by the time that `count` have arrived. */
function peakOf(stage: Stage, site: Site, count: number): Promise<number> {
  const arrivals = stage.receiver.expect();
  return using(site.teslim('worker'), async ({ pid }) => {
    await arrivals.until(count);
    return peakMegabytes(pid);
  });
}

async function fill(site: Site, count: number, payload?: string): Promise<void> {
  await addBacklog(site, await addFleet(site, 'quick', ENDPOINTS), count, { payload });
  await settleTables(site);
}

export async function memory(stage: Stage): Promise<void> {
  const fresh = (backlog: number, delivered: number, payload?: string) => (): Promise<number> =>
    stage.withSite(async (site) => {
      await fill(site, backlog, payload);
      return peakOf(stage, site, delivered);
    });
  const large = `"${'x'.repeat(MAX_PAYLOAD_BYTES - 2)}"`;

  await stage.withSite(async (million) => {
    await fill(million, 1_060_000);
    const peaks = await interleave({
      '100,000': fresh(100_000, DELIVERED),
      'a million': () => peakOf(stage, million, DELIVERED),
      '250 of 1 MiB': fresh(250, 250, large),
      '1,000 of 1 MiB': fresh(1000, 250, large),
    });
    printFigures(peaks, 'MB');
    printRatio('a million, times 100,000', peaks['a million'], peaks['100,000']);
    printRatio('1,000 of 1 MiB, times 250', peaks['1,000 of 1 MiB'], peaks['250 of 1 MiB']);
  });
}
