import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Webhook } from 'svix';
import { Client } from '@/bench/client';
import { buffersOf } from '@/bench/costs';
import { digits, printResult } from '@/bench/figures';
import { using } from '@/bench/processes';
import { OPERATOR_KEY, type Site, type Stage } from '@/bench/stage';
import { startSvix, SVIX_TOKEN, type SvixApplication, svixId } from '@/bench/svix-server';
import { newSigningSecret } from '@/lib/engine/send/signing-secret';
import { type Receiver, startReceiver } from '@/testing/receiver';

const ENDPOINTS_EACH = 5;

const STORED = `
  select (select count(*)::int from teslim.endpoint) as endpoints, (select max(updated_at) from teslim.endpoint) as edited,
    (select count(*)::int from teslim.audit_entry) as entries, (select count(*)::int from teslim.history_entry) as history`;

type Run = { seconds: number; buffers: number };

function applicationsOf(count: number, { origin }: Receiver): SvixApplication[] {
  return Array.from({ length: count / ENDPOINTS_EACH }, (_, app) => ({
    id: svixId('app', app),
    uid: `shop-${app}`,
    name: `Shop ${app}`,
    endpoints: Array.from({ length: ENDPOINTS_EACH }, (_, place) => ({
      id: svixId('ep', app * ENDPOINTS_EACH + place),
      url: `${origin}/${place}`,
      key: newSigningSecret(),
    })),
  }));
}

/** Two runs. It throws unless the first brings all, the second changes nothing, and the secrets hold. */
async function importTwice(
  site: Site,
  source: string[],
  applications: SvixApplication[],
  receiver: Receiver,
): Promise<[Run, Run]> {
  const { sql } = site.ctx.db;
  return using(site.teslim('start'), async ({ address }) => {
    const env = { ...process.env, TESLIM_URL: address, TESLIM_API_KEY: OPERATOR_KEY, SVIX_AUTH_TOKEN: SVIX_TOKEN };
    const args = ['dist/teslim.js', 'import', ...source, '--environment', 'sandbox'];
    await sql('create extension pg_stat_statements schema public');
    async function timeRun(): Promise<Run & { endpoints?: number; stored: string }> {
      const start = performance.now();
      const buffers = await buffersOf(sql, () => promisify(execFile)(process.execPath, args, { env }));
      const seconds = (performance.now() - start) / 1000;
      const [stored] = await sql<{ endpoints: number }>(STORED);
      return { seconds, buffers, endpoints: stored?.endpoints, stored: JSON.stringify(stored) };
    }
    const [first, second] = [await timeRun(), await timeRun()];
    if (first.endpoints !== applications.length * ENDPOINTS_EACH || second.stored !== first.stored)
      throw new Error(`The first run left ${first.stored}, and the second ${second.stored}.`);

    const { uid, endpoints } = applications.at(-1) as SvixApplication;
    await new Client(address).call(
      'POST',
      `/app/${String(uid)}/msg`,
      '{"eventType":"order.created","payload":{"id":1}}',
    );
    for (let left = ENDPOINTS_EACH; left > 0; left--) {
      const { path, body, headers } = await receiver.nextRequest();
      new Webhook(endpoints[Number(path.slice(1))]?.key ?? '').verify(body, headers);
    }
    return [first, second];
  });
}

async function measure(stage: Stage, kind: 'csv' | 'svix', count: number): Promise<[Run, Run]> {
  const receiver = await startReceiver();
  const applications = applicationsOf(count, receiver);
  const svix = await startSvix({ applications });
  const file = join(stage.dir, 'endpoints.csv');
  const rows = applications.flatMap(({ uid, endpoints }) => endpoints.map(({ url, key }) => [uid, url, key].join()));
  writeFileSync(file, ['application,url,secret', ...rows].join('\n'));
  const source = kind === 'csv' ? [kind, file] : [kind, '--from', svix.origin];
  const runs = await stage
    .withSite((site) => importTwice(site, source, applications, receiver))
    .finally(() => Promise.all([svix.close(), receiver.close()]));
  const [first, second] = runs.map(
    ({ seconds, buffers }) => `${digits(seconds)} s and ${digits(buffers / count)} buffers each`,
  );
  console.log(`  ${kind}, ${count.toLocaleString('en')} endpoints: ${first}; a second run, ${second}`);
  return runs;
}

export async function importing(stage: Stage): Promise<void> {
  for (const kind of ['csv', 'svix'] as const) {
    const [few, many] = [await measure(stage, kind, 1000), await measure(stage, kind, 10_000)];
    printResult(`${kind}, times as long`, many[0].seconds / few[0].seconds);
    printResult(`${kind}, the second run, times as long`, many[1].seconds / few[1].seconds);
  }
}
