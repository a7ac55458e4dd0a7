import { Client } from '@/bench/client';
import { drainSite } from '@/bench/contenders';
import { interleave, printFigures, printRatio } from '@/bench/figures';
import { using } from '@/bench/processes';
import { addBacklog, addFleet, type Fleet, memberOf, settleTables } from '@/bench/seed';
import type { Site, Stage } from '@/bench/stage';
import type { EndpointSecrets } from '@/lib/engine/send/endpoint-secrets';
import { publishFlatOut } from './publish';

const ENDPOINTS = 100;
const BACKLOG = Number(process.env.BENCH_BACKLOG ?? 40_000);

// Every message matches, so both runs store and send the same. Its `sentAt` is often too long for the quick way to parse.
const FILTER = '{"sentAt":{"$gte":0},"note":{"$exist":true},"state":{"$nin":["test","draft"]}}';

// It changes the payload, so each request is stored too.
const SCRIPT = `function handler(webhook) {
  const { sentAt, note } = webhook.payload;
  webhook.payload = { sentAt, kind: webhook.eventType, text: note };
  webhook.headers['X-Shop'] = webhook.env.SHOP;
  return webhook;
}`;

export async function filtered(stage: Stage): Promise<void> {
  const publishWith = (filter: string | null): Promise<number> =>
    stage.withSite(async (site) => {
      await addFleet(site, 'quick', ENDPOINTS);
      await site.ctx.db.prisma.endpoint.updateMany({ data: { payloadFilter: filter } });
      return using(site.teslim('start'), ({ address }) => publishFlatOut(stage, new Client(address)));
    });
  const rates = await interleave({
    'no filter': () => publishWith(null),
    'a filter at every endpoint': () => publishWith(FILTER),
  });
  printFigures(rates, 'a second');
  printRatio('share of the rate without', rates['a filter at every endpoint'], rates['no filter']);
}

async function addScripts({ ctx }: Site, fleet: Fleet): Promise<void> {
  for (let n = 0; n < fleet.size; n++) {
    const { appId, endpointId: id } = memberOf(fleet, n);
    const where = { appId_id: { appId, id } };
    const secrets = ctx.vault.open<EndpointSecrets>((await ctx.db.prisma.endpoint.findUniqueOrThrow({ where })).sealed);
    secrets.transformation = { appId, id, code: SCRIPT, enabled: true, variables: { SHOP: 'the-shop' }, updatedAt: 0 };
    await ctx.db.prisma.endpoint.update({ where, data: { sealed: ctx.vault.seal(secrets) } });
  }
}

export async function scripted(stage: Stage): Promise<void> {
  const drain = (withScripts: boolean): Promise<number> =>
    stage.withSite(async (site) => {
      const fleet = await addFleet(site, 'quick', ENDPOINTS);
      if (withScripts) await addScripts(site, fleet);
      await addBacklog(site, fleet, BACKLOG);
      await settleTables(site);
      const rate = await drainSite(stage, site, BACKLOG);
      const stored = await site.ctx.db.prisma.scriptedRequest.count();
      if (stored !== (withScripts ? BACKLOG : 0)) throw new Error(`Scripts made ${stored} of ${BACKLOG} requests.`);
      return rate;
    });
  const rates = await interleave({ 'no script': () => drain(false), 'a script at every endpoint': () => drain(true) });
  printFigures(rates, 'a second');
  printRatio('share of the rate without', rates['a script at every endpoint'], rates['no script']);
}
