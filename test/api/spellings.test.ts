import { describe, expect } from 'vitest';
import { PRESETS } from '@/policy/presets';
import { test } from '@/test/support/world';
import { expectInvalid } from './requests';

/** The schema of each body, by its method and its path under /api/v1. */
async function bodiesOf(world) {
  const { paths, components } = await world.succeed('GET', '/openapi.json');
  const resolve = (schema) => (schema.$ref ? components.schemas[schema.$ref.split('/').at(-1)] : schema);
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods)
      .filter(([, { requestBody }]) => requestBody)
      .map(([method, { requestBody }]) => ({
        method: method.toUpperCase(),
        path: path.replace('/api/v1', ''),
        schema: resolve(requestBody.content['application/json'].schema),
      })),
  );
}

describe('null', () => {
  test('is taken for each optional field of each body, as the OpenAPI document says', async ({ world }) => {
    const { appId, id } = await world.endpoint();
    const ids = { app_id: appId, endpoint_id: id };
    let tried = 0;
    for (const { method, path, schema } of await bodiesOf(world)) {
      const optional = Object.keys(schema.properties ?? {}).filter((name) => !schema.required?.includes(name));
      const nulls = Object.fromEntries(optional.map((name) => [name, null]));
      const { status, body } = await world.api(
        method,
        path.replace(/\{(\w+)\}/g, (_, name) => ids[name] ?? 'x'),
        nulls,
      );
      const refused = status === 422 ? body.detail.map(({ loc }) => loc[1]) : [];
      for (const name of optional) {
        expect.soft(refused, `${method} ${path}`).not.toContain(name);
        expect.soft(JSON.stringify(schema.properties[name]), `${method} ${path} ${name}`).toContain('"null"');
        tried++;
      }
    }
    expect(tried).toBeGreaterThan(80);
  });

  test('is as if left out at any depth', async ({ world }) => {
    const endpoint = await world.endpoint({ format: 'payload' });
    const made = await world.succeed('POST', '/app/new/msg', {
      eventType: 'a',
      payload: { kept: null },
      application: { name: 'New', uid: 'new', metadata: null, environment: null },
      transformationsParams: { rawPayload: null, headers: { 'content-type': null } },
    });
    expect(made.payload).toEqual({ kept: null });

    const channel = { kind: 'Slack', url: endpoint.url, language: null, triggers: null };
    expect((await world.succeed('POST', `/app/${endpoint.appId}/alert-channel`, channel)).language).toBe('en');
    const type = { description: '', schemas: { 1: { examples: null, const: null } } };
    expect((await world.succeed('PUT', '/event-type/a', type)).schemas).toEqual(type.schemas);
    const policy = { ...PRESETS.muditapos, breaker: null, retry: { ...PRESETS.muditapos.retry, jitter: null } };
    expect((await world.succeed('PUT', '/policy/own', policy)).document).not.toHaveProperty('breaker');
  });

  test('stays a payload, clears what a PATCH can clear, and is refused elsewhere', async ({ world }) => {
    const fields = { description: 'Orders', metadata: { a: 'b' }, policy: 'iletiniz', throttleRate: 5 };
    const endpoint = await world.endpoint({ app: await world.app(), format: 'payload', ...fields });
    await world.succeed('POST', `/app/${endpoint.appId}/msg`, {
      eventType: 'a',
      payload: null,
      transformationsParams: { rawPayload: null },
    });
    expect((await endpoint.nextRequest()).body).toBe('null');

    const nulls = { description: null, metadata: null, policy: null, throttleRate: null };
    expect(await world.succeed('PATCH', endpoint.path, nulls)).toMatchObject({
      ...fields,
      policy: null,
      throttleRate: null,
    });
    expectInvalid(await world.api('PUT', endpoint.path, { url: null }), 'body.url');
    expectInvalid(await world.api('PATCH', endpoint.path, { metdata: null }), 'body.metdata');
    expectInvalid(await world.api('PATCH', endpoint.path, { metadata: { a: null } }), 'body.metadata.a');
  });
});

test('a list in a query may be spelt with commas, repeats or brackets', async ({ world }) => {
  const { appId, id } = await world.endpoint();
  for (const type of ['a', 'b', 'c']) await world.publish(type);
  await world.settle();
  for (const list of ['msg', 'delivery', `endpoint/${id}/msg`]) {
    const typesFor = async (query) =>
      (await world.succeed('GET', `/app/${appId}/${list}?${query}`)).data.map(({ eventType }) => eventType).sort();
    for (const query of [
      'event_types=a,c',
      'event_types=a&event_types=c',
      'event_types[]=a&event_types[]=c',
      'event_types%5B%5D=a,c',
      'event_types[0]=a&event_types[1]=c',
      'event_types=a&event_types[]=c&event_types[]=',
    ])
      expect(await typesFor(query), `${list}?${query}`).toEqual(['a', 'c']);
    for (const query of ['event_types[]=', 'event_types[]=&event_types[]=', 'event_types=,'])
      expect(await typesFor(query), `${list}?${query}`).toEqual(['a', 'b', 'c']);
  }
  expectInvalid(await world.api('GET', `/app/${appId}/msg?event_type[]=a`), 'query.event_type');
});

test('/health/ping answers anyone, by GET or HEAD', async ({ world }) => {
  for (const method of ['GET', 'HEAD'])
    expect((await fetch(`${world.url}/api/v1/health/ping`, { method })).status).toBe(204);
});
