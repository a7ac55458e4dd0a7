import { expect } from 'vitest';
import { fanOut, PAGE_EVENTS } from '@/lib/alerts/fan-out';
import { raiseAlerts } from '@/lib/engine/state/raise-alerts';
import { test } from '@/test/support/world';
import { addChat } from './fixture';

const upTo = (count) => Array.from({ length: count }, (_, n) => n);

function raise({ ctx }, appIds) {
  const facts = (capCount) => ({ trigger: 'throttled', capClass: 'all', capCount, limit: 1 });
  const alerts = appIds.map((appId, n) => ({ appId, facts: facts(n) }));
  return raiseAlerts(ctx.db.sql, alerts, ctx.clock.now());
}

async function waitingOf({ ctx }, appId) {
  const rows = await ctx.db.prisma.waitingAlert.findMany({ where: { appId }, orderBy: { seq: 'asc' } });
  return rows.map(({ facts }) => facts.capCount);
}

test('an alert waits for no flood of another application, and the flood is handed on whole and in order', async ({
  world,
}) => {
  const [loud, quiet] = [await world.app(), await world.app()];
  const chat = await addChat(world, null, 'slack', { triggers: ['throttled'] });
  chat.answerWith(500);
  await world.stopWorkers();
  const flood = 5 * PAGE_EVENTS;
  await raise(world, [...Array(flood).fill(loud.id), quiet.id]);
  await world.ctx.db.sql('delete from teslim_queue._private_jobs');

  await fanOut(world.ctx);
  expect(await waitingOf(world, quiet.id)).toEqual([flood]);
  expect(await waitingOf(world, loud.id)).toEqual(upTo(PAGE_EVENTS / 2));

  await world.addWorker();
  await world.settle();
  expect(await waitingOf(world, loud.id)).toEqual(upTo(flood));
});

test('more applications than a page holds take turns', async ({ world }) => {
  await addChat(world, null, 'slack', { triggers: ['throttled'] });
  await world.stopWorkers();
  const appIds = upTo(PAGE_EVENTS + 1).map((n) => `app_${1000 + n}`);
  await world.ctx.db.sql(
    `insert into teslim.application (id, name, environment, policy, policy_since, created_at, updated_at)
     select id, id, 'sandbox', 'standard', now(), now(), now() from unnest($1::text[]) as id`,
    [appIds],
  );
  await raise(world, [...appIds, ...appIds, ...appIds]);

  for (let page = 0; page < 2; page++) await fanOut(world.ctx);
  expect(await waitingOf(world, appIds[0])).toHaveLength(1);
  expect(await waitingOf(world, appIds.at(-1))).toHaveLength(3);
});
