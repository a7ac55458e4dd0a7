import { request } from 'undici';
import { Client, timeEach } from '@/bench/client';
import { interleave, percentile, printFigures, printResult } from '@/bench/figures';
import { using } from '@/bench/processes';
import { newPayload } from '@/bench/receiver';
import { addFleet } from '@/bench/seed';
import type { Stage } from '@/bench/stage';

const CALLS = 2500;

async function p95Of(call: () => Promise<unknown>): Promise<number> {
  return percentile(await timeEach(CALLS, call), 0.95);
}

/** A call's overhead is what it takes beyond the request to the receiver, which its caller would have to make anyway. */
export async function gate(stage: Stage): Promise<void> {
  await stage.withSite(async (site) => {
    const { sql } = site.ctx.db;
    await addFleet(site, 'gate', 1);
    await sql('create table public.bare (id bigserial primary key, payload text)');
    await using(site.teslim('start'), async ({ address }) => {
      const [client, hook] = [new Client(address), '/app/app_gate_0/hook/accept'];
      await client.call('PUT', hook, JSON.stringify({ endpointId: 'ep_gate_0', kind: 'gate', failMode: 'closed' }));
      const p95 = await interleave({
        'gate call': () =>
          p95Of(async () => {
            const answer = await client.call('POST', `${hook}/call`, `{"payload":${newPayload()}}`);
            if (!answer.includes('"allow"')) throw new Error(`The gate answered ${answer}`);
          }),
        'bare insert': () => p95Of(() => sql('insert into public.bare (payload) values ($1)', [newPayload()])),
        'bare request': () =>
          p95Of(async () => (await request(`${site.origin}/gate`, { method: 'POST', body: newPayload() })).body.text()),
      });
      printFigures(p95, 'ms at p95');
      const [call, insert, bare] = [p95['gate call'].median, p95['bare insert'].median, p95['bare request'].median];
      printResult('overhead, times an insert plus a request', (call - bare) / (insert + bare));
    });
  });
}
