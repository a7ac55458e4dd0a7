import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { type Backlog, drainSite, drainTeslim } from '@/bench/contenders';
import { interleave, printFigures, printRatio } from '@/bench/figures';
import { addBacklog, addFleet, settleTables } from '@/bench/seed';
import type { Site, Stage } from '@/bench/stage';

// What publishing at 1% leaves: every message has a context, and one in a hundred is sampled.
const ADD_CONTEXTS = `
  update teslim.message set trace_context =
    '00-' || md5(id) || '-' || left(id, 16) || case when abs(hashtext(id)) % 100 = 0 then '-01' else '-00' end`;

async function drainTraced(stage: Stage, site: Site, { backlog, endpoints }: Backlog): Promise<number> {
  let exports = 0;
  const collector = createServer((request, response) => request.resume().on('end', () => (exports++, response.end())));
  await once(collector.listen(0, '127.0.0.1'), 'listening');
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${(collector.address() as AddressInfo).port}`,
    OTEL_TRACES_SAMPLER: 'parentbased_traceidratio',
    OTEL_TRACES_SAMPLER_ARG: '0.01',
  };
  try {
    await addBacklog(site, await addFleet(site, 'quick', endpoints), backlog);
    await site.ctx.db.sql(ADD_CONTEXTS);
    // The update has left a second copy of each row, which publishing would not.
    await site.ctx.db.sql('vacuum full teslim.message');
    await settleTables(site);
    const rate = await drainSite(stage, { ...site, teslim: (command) => site.teslim(command, env) }, backlog);
    if (exports === 0) throw new Error('The collector got no spans.');
    return rate;
  } finally {
    collector.close();
  }
}

export async function traces(stage: Stage, load: Backlog = { backlog: 40_000, endpoints: 100 }): Promise<void> {
  const rates = await interleave({
    'no traces': () => drainTeslim(stage, load),
    'sampled at 1%': () => stage.withSite((site) => drainTraced(stage, site, load)),
  });
  printFigures(rates, 'a second');
  printRatio('share of the rate with none', rates['sampled at 1%'], rates['no traces']);
}
