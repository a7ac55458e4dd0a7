import { expect, onTestFinished, vi } from 'vitest';
import { simulateWithin } from '@/cli/commands/simulate';
import { listEventTypes } from '@/lib/event-types/catalog';
import { PRESETS } from '@/policy/presets';
import { scenarioOfAtMost } from '@/policy/simulator/scenario';
import { addPerson } from '@/test/support/people';
import { test } from '@/test/support/world';

test('a page of event types with large schemas ends early, and the pages together hold every type', async ({
  world,
}) => {
  const names = [...'abcdefghijkl'];
  const schemas = { 1: { description: 'x'.repeat(900_000) } };
  for (const name of names) await world.succeed('POST', '/event-type', { name, description: '', schemas });

  const pages = [];
  while (!pages.at(-1)?.done)
    pages.push(
      await world.succeed('GET', `/event-type?limit=250&with_content=true&iterator=${pages.at(-1)?.iterator ?? ''}`),
    );
  expect(pages.map(({ data }) => data.map(({ name }) => name).join(''))).toEqual(['abcde', 'fghij', 'kl']);
  expect(pages.flatMap(({ data }) => data).every((type) => type.schemas[1].description.length === 900_000)).toBe(true);
  const back = await world.succeed('GET', `/event-type?with_content=true&iterator=${pages[2].prevIterator}`);
  expect([back.data.map(({ name }) => name).join(''), back.done]).toEqual(['fghij', false]);

  const bare = await listEventTypes(world.ctx, false, { limit: 250, with_content: false });
  expect(bare.data.map((type) => type.schemas)).toEqual(names.map(() => null));
});

test('a member of 40,000 applications reads them, and no other', async ({ world }) => {
  const [own, other] = [await world.endpoint(), await world.endpoint()];
  const member = await addPerson(world, 'developer', { app: { id: own.appId } });
  const { sql } = world.ctx.db;
  await sql(`
    insert into teslim.application (id, name, environment, policy, policy_since, created_at, updated_at)
    select 'app_' || n, '', 'sandbox', 'standard', now(), now(), now() from generate_series(1, 40000) n`);
  await sql('analyze teslim.application');
  await sql(
    `insert into teslim.member (app_id, user_id, read_only, created_at)
    select 'app_' || n, $1, false, now() from generate_series(1, 40000) n`,
    [member.id],
  );
  await sql('analyze teslim.member');
  const statusOf = async (path) => (await world.api('GET', path, undefined, member.as)).status;
  for (const path of ['/app', '/overview/application', '/policy', '/background-task', own.path])
    expect(await statusOf(path), path).toBe(200);
  expect(await statusOf(other.path)).toBe(404);
}, 60_000);

test('a long simulation says how far it is, and is refused past the limit of requests', () => {
  const said = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => said.mockRestore());
  const policy = { name: 'svix', document: PRESETS.svix };
  const failing = (count) =>
    scenarioOfAtMost(1000).parse({ traffic: [{ type: 'a', count }], receiver: [{ status: 500 }] });

  expect(simulateWithin(policy, failing(30), 240).attempts).toBe(240);
  expect(said.mock.calls[0]).toEqual([expect.stringMatching(/^svix: 10 requests after /)]);
  expect(() => simulateWithin(policy, failing(31), 240)).toThrow(
    /Under svix, .* limit of 240 requests .* fewer messages/,
  );
});
