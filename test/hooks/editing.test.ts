import { expect } from 'vitest';
import { test } from '@/test/support/world';
import { addHook, ALLOW } from './fixture';

test('patches of different fields, made at once, all hold', async ({ world }) => {
  const { path } = await addHook(world, ALLOW, { timeout: '7s', decisionPointer: '/ok', allowValue: false });
  await Promise.all(
    [{ failMode: 'open' }, { decisionPointer: '/yes' }, {}].map((body) => world.succeed('PATCH', path, body)),
  );
  const stored = { failMode: 'open', timeout: '7s', decisionPointer: '/yes', allowValue: false };
  expect(await world.succeed('GET', path)).toMatchObject(stored);

  expect(await world.succeed('PATCH', path, { kind: 'action' })).toMatchObject({
    decisionPointer: null,
    allowValue: null,
  });
  expect((await world.api('PATCH', path, { allowValue: 1 })).body.detail).toMatchObject([
    { loc: ['body', 'allowValue'] },
  ]);
  expect((await world.api('PATCH', path, { endpointId: 'ep_gone' })).body.loc).toEqual(['body', 'endpointId']);
  await world.succeed('DELETE', path);
  expect((await world.api('PATCH', path, { failMode: 'open' })).status).toBe(404);
});

test('of two who create one name, one is refused at the name, and replaces nothing', async ({ world }) => {
  const endpoint = await world.endpoint();
  const path = `/app/${endpoint.appId}/hook`;
  const create = (name, failMode) => world.api('POST', path, { name, failMode, kind: 'gate', endpointId: endpoint.id });
  const answers = await Promise.all([create('approve', 'open'), create(' approve ', 'closed')]);
  const [made, refused] = answers.toSorted((a, b) => a.status - b.status);
  expect([made.status, refused.status, refused.body.loc]).toEqual([201, 409, ['body', 'name']]);
  expect((await world.succeed('GET', path)).data).toEqual([made.body]);
  for (const name of ['', '  ', '..', 'a/b'])
    expect((await create(name, 'open')).body.detail[0].loc).toEqual(['body', 'name']);
});
