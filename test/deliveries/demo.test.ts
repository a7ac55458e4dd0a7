import { expect } from 'vitest';
import type { EndpointActivityOut } from '@/api/schemas/insights';
import { openDemo } from '@/cli/demo/start';
import { withTeardown } from '@/cli/teardown';
import { allDeliveries } from '@/test/support/deliveries';
import { test } from '@/test/support/world';
import { get, latest, list } from './calls';

test("the demo's history has each of its failures, and a second start keeps it", async ({ world }) => {
  await world.stopWorkers();
  await withTeardown((teardown) => openDemo(world.ctx, teardown));
  const endpoint = async (appId: string, description: string) => {
    const endpoints: EndpointActivityOut[] = (await get(world, `/app/${appId}/overview`)).endpoints;
    return endpoints.find((each) => each.description === description);
  };

  expect(await endpoint('marti-kargo', 'CRM sync')).toMatchObject({ state: 'disabled' });
  expect(await endpoint('stok-takip', 'Sales feed')).toMatchObject({ state: 'open' });
  expect(await list(world, { appId: 'stok-takip' }, 'status=dropped')).not.toEqual([]);
  const dead = await latest(world, { appId: 'lale-lokantasi' }, 'status=dead&status_code=204');
  expect(dead).toMatchObject({ attemptCount: 3, highlights: [{ label: 'Sipariş' }, { label: 'Platform' }] });
  const slow = await latest(world, { appId: 'marti-kargo' }, 'endpoint_id=archive&kind=message&status=succeeded');
  expect((await get(world, slow.path)).attempts.at(-1).durationMs).toBeGreaterThan(1000);

  const made = (await allDeliveries(world)).length;
  await withTeardown(async (teardown) => {
    await openDemo(world.ctx, teardown);
    expect(await world.succeed('POST', '/app/lale-lokantasi/endpoint/kitchen/test')).toMatchObject({ succeeded: true });
  });
  expect((await allDeliveries(world)).length).toBe(made + 1);
});
