import { expect } from 'vitest';
import { MINUTE_MS } from '@/policy/time';
import { addPerson } from '@/test/support/people';
import { deliver, handlerOf, scripted } from '@/test/shaping/fixture';
import { test } from '@/test/support/world';

const REVEAL = 'webhook.payload = webhook.env';
const variables = { token: 'hunter2-hunter2' };
const SAMPLE = { eventType: 'order.created', payload: {} };

const logged = async (world, action: string) =>
  (await world.succeed('GET', `/audit?order=ascending&action=${action}`)).data.map(({ actor, targetId }) => [
    actor.kind,
    targetId,
  ]);

test('previews with a stored variable leave one entry for an actor and endpoint in five minutes', async ({ world }) => {
  const endpoint = await scripted(world, REVEAL, { variables });
  const other = await scripted(world, REVEAL, { variables, app: endpoint.appId });
  const plain = await scripted(world, REVEAL, { app: endpoint.appId });
  const { as } = await addPerson(world, 'developer', { app: { id: endpoint.appId } });
  const preview = async ({ path }, body = {}, who = as) =>
    (await world.api('POST', `${path}/preview`, { ...SAMPLE, ...body }, who)).body.request.body;
  const entries = () => logged(world, 'endpoint.transformation.previewed');

  for (const body of [{ code: null }, { variables: null }, { variables: { token: 'typed' } }])
    expect(await preview(endpoint, body)).not.toContain('hunter2');
  await preview(plain);
  expect(await entries()).toEqual([]);

  expect(await preview(endpoint, { code: handlerOf(REVEAL), variables: { token: '***' } })).toContain('hunter2');
  await world.advance(4 * MINUTE_MS);
  await preview(endpoint);
  await preview(other);
  await preview(endpoint, {}, {});
  await world.advance(MINUTE_MS + 1);
  await preview(endpoint);
  expect(await entries()).toEqual([
    ['user', endpoint.id],
    ['user', other.id],
    ['key', endpoint.id],
    ['user', endpoint.id],
  ]);
});

test.for(['requestPath', 'path'])(
  'what a script made is shown at its %s only once an entry is stored',
  async (where, { world }) => {
    const endpoint = await scripted(world, REVEAL, { variables });
    const path = (await deliver(world, endpoint))[where];
    await deliver(world, await scripted(world, '', { variables }));
    // The fixture has read both deliveries.
    expect(await logged(world, 'attempt.request')).toEqual([['key', endpoint.id]]);
    const app = { id: endpoint.appId };
    const [reader, developer] = [
      await addPerson(world, 'read-only', { app }),
      await addPerson(world, 'developer', { app }),
    ];
    const read = ({ as }) => world.api('GET', path, undefined, as);
    expect(await read(reader)).toMatchObject({ status: 200, text: expect.not.stringContaining('hunter2') });

    world.ctx.log.level = 'silent';
    await world.ctx.db.sql('alter table teslim.audit_entry add constraint shut check (false) not valid');
    expect((await read(developer)).status).toBe(500);
    await world.ctx.db.sql('alter table teslim.audit_entry drop constraint shut');
    for (let time = 0; time < 2; time++) expect((await read(developer)).text).toContain('hunter2');
    expect(await logged(world, 'attempt.request.read')).toEqual([
      ['key', endpoint.id],
      ['user', endpoint.id],
    ]);
  },
);
