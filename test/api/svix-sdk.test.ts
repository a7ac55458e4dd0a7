import { describe, expect, vi } from 'vitest';
import { test } from '@/test/support/world';
import { runRetention } from '@/worker/tasks/upkeep';
import { SDKS, secretOf, svixOf, verifies } from './requests';

const ids = ({ data }) => data.map(({ id }) => id);
const nowOf = (world, plusMs = 0) => new Date(world.ctx.clock.now() + plusMs);
const refusedAt = (...loc) => ({ code: 422, body: { detail: [{ loc }] } });
// Version 2 leaves content out unless it is asked for.
const WHOLE = { withContent: true };

describe.each(SDKS)('svix $version', ({ version, sdk, upsert, setHeaders, filter }) => {
  /** Fields that version 2 has dropped. */
  const inFirst = (fields) => (version === 1 ? fields : {});

  test('health', async ({ world }) => {
    await expect(svixOf(sdk, world).health.get()).resolves.toBeUndefined();
  });

  describe('application', () => {
    test('create, getOrCreate, get, update, patch and delete', async ({ world }) => {
      const { application } = svixOf(sdk, world);
      const fields = { name: 'Lale', uid: 'lale', metadata: { plan: 'pro' }, throttleRate: 7 };
      const created = await application.create(fields);
      const times = { createdAt: nowOf(world), updatedAt: nowOf(world) };
      expect(created).toEqual({
        ...fields,
        ...times,
        id: expect.stringMatching(/^app_/),
        ...inFirst({ rateLimit: 7 }),
      });
      expect(await application.get('lale')).toEqual(created);
      expect(await application.getOrCreate({ name: 'Other', uid: 'lale' })).toEqual(created);
      expect(await application.getOrCreate({ name: 'New', uid: 'new' })).toMatchObject({ name: 'New', uid: 'new' });
      await expect(application.create(fields)).rejects.toMatchObject({ code: 409, body: { code: 'conflict' } });

      await world.api('PATCH', '/app/lale', { policy: 'iletiniz', environment: 'sandbox' });
      await world.advance('1s');
      const patched = await application.patch('lale', version === 1 ? { rateLimit: 9 } : { throttleRate: 9 });
      expect(patched).toEqual({ ...created, throttleRate: 9, ...inFirst({ rateLimit: 9 }), updatedAt: nowOf(world) });
      const updated = await application[upsert](created.id, { name: 'Gül', uid: 'gul' });
      expect(updated).toEqual({
        ...patched,
        name: 'Gül',
        uid: 'gul',
        metadata: {},
        throttleRate: null,
        ...inFirst({ rateLimit: null }),
      });
      expect((await world.api('GET', '/app/gul')).body).toMatchObject({ policy: 'iletiniz', environment: 'sandbox' });
      expect(await application[upsert]('upserted', { name: 'Up' })).toMatchObject({ name: 'Up', uid: 'upserted' });

      await application.delete('gul');
      await expect(application.get(created.id)).rejects.toMatchObject({ code: 404, body: { code: 'not_found' } });
    });

    test('list, both ways and filtered', async ({ world }) => {
      const { application, endpoint } = svixOf(sdk, world);
      const [a, b, c] = [
        (await application.create({ name: 'a' })).id,
        (await application.create({ name: 'b' })).id,
        (await application.create({ name: 'c' })).id,
      ];
      const first = await application.list({ limit: 2 });
      const second = await application.list({ limit: 2, iterator: first.iterator });
      expect([ids(first), first.done, ids(second), second.done]).toEqual([[c, b], false, [a], true]);
      expect(ids(await application.list({ limit: 2, iterator: second.prevIterator }))).toEqual([c, b]);
      expect(ids(await application.list({ order: 'ascending' }))).toEqual([a, b, c]);

      await endpoint.create(a, { url: 'https://example.com' });
      await endpoint.create(b, { url: 'https://example.com', disabled: true });
      expect(ids(await application.list({ excludeAppsWithSvixPlayEndpoints: false }))).toEqual([c, b, a]);
      expect(ids(await application.list({ excludeAppsWithNoEndpoints: true }))).toEqual([b, a]);
      expect(ids(await application.list({ excludeAppsWithDisabledEndpoints: true }))).toEqual([a]);
    });
  });

  describe('endpoint', () => {
    test('create, list, get, update, patch and delete', async ({ world }) => {
      const { endpoint } = svixOf(sdk, world);
      const { id: app } = await world.app();
      const fields = {
        url: 'https://example.com/h',
        uid: 'main',
        description: 'Orders',
        [filter]: ['order.created'],
        channels: ['branch-1'],
        metadata: { team: 'pos' },
        throttleRate: 5,
        disabled: false,
        ...inFirst({ version: 1 }),
      };
      const created = await endpoint.create(app, fields);
      const times = { createdAt: nowOf(world), updatedAt: nowOf(world) };
      expect(created).toEqual({ ...fields, ...times, id: expect.stringMatching(/^ep_/), ...inFirst({ rateLimit: 5 }) });
      expect(await endpoint.get(app, 'main')).toEqual(created);
      await expect(endpoint.create(app, fields)).rejects.toMatchObject({ code: 409 });

      expect(await endpoint.patch(app, 'main', { disabled: true, channels: null })).toEqual({
        ...created,
        disabled: true,
        channels: null,
      });
      expect(await endpoint[upsert](app, 'main', { ...fields, url: 'https://example.com/2' })).toEqual({
        ...created,
        url: 'https://example.com/2',
      });
      const upserted = await endpoint[upsert](app, 'second', { url: fields.url });
      expect(upserted.uid).toBe('second');
      expect(ids(await endpoint.list(app))).toEqual([upserted.id, created.id]);
      const first = await endpoint.list(app, { order: 'ascending', limit: 1 });
      expect([ids(first), ids(await endpoint.list(app, { order: 'ascending', iterator: first.iterator }))]).toEqual([
        [created.id],
        [upserted.id],
      ]);

      await endpoint.delete(app, 'main');
      expect(ids(await endpoint.list(app))).toEqual([upserted.id]);
    });

    test('secrets and headers', async ({ world }) => {
      const { endpoint } = svixOf(sdk, world);
      const { id: app } = await world.app();
      const { id } = await endpoint.create(app, {
        url: 'https://example.com',
        secret: secretOf(1),
        headers: { 'X-A': '1' },
      });
      expect(await endpoint.getSecret(app, id)).toEqual({ key: secretOf(1) });
      await endpoint.rotateSecret(app, id, { key: secretOf(2), gracePeriodSeconds: 60 });
      expect(await endpoint.getSecret(app, id)).toEqual({ key: secretOf(2) });
      await endpoint.rotateSecret(app, id);
      expect((await endpoint.getSecret(app, id)).key).toMatch(/^whsec_(?!AgIC)/);

      expect(await endpoint.getHeaders(app, id)).toEqual({ headers: { 'X-A': '1' }, sensitive: [] });
      await endpoint[setHeaders](app, id, { headers: { 'X-B': '2', 'X-C': '3', Authorization: 'hidden' } });
      await endpoint.patchHeaders(app, id, { headers: { 'X-D': '4' }, deleteHeaders: ['x-b'] });
      expect(await endpoint.getHeaders(app, id)).toEqual({
        headers: { 'X-C': '3', 'X-D': '4' },
        sensitive: ['Authorization'],
      });
      await endpoint[setHeaders](app, id, { headers: { 'X-E': '5' } });
      await endpoint.patchHeaders(app, id, { headers: { 'X-F': '6' } });
      expect(await endpoint.getHeaders(app, id)).toEqual({ headers: { 'X-E': '5', 'X-F': '6' }, sensitive: [] });
    });

    test('an upsert that does not name `disabled` leaves a disabled endpoint so', async ({ world }) => {
      const { endpoint } = svixOf(sdk, world);
      const { appId, id, url } = await world.endpoint({ disabled: true });
      expect(await endpoint[upsert](appId, id, { url, metadata: null })).toMatchObject({
        disabled: true,
        metadata: {},
      });
      expect(await endpoint[upsert](appId, id, { url, disabled: false })).toMatchObject({ disabled: false });
    });

    test("a secret of 75 bytes signs what Svix's verifier accepts", async ({ world }) => {
      const secret = `whsec_${Buffer.alloc(75, 7).toString('base64')}`;
      const receiver = await world.endpoint({ filterTypes: ['other'] });
      await svixOf(sdk, world).endpoint.create(receiver.appId, { url: receiver.url, secret });
      await world.publish('a');
      const { body, headers } = await receiver.nextRequest();
      const sentAt = new Date(headers['webhook-timestamp'] * 1000);
      expect(headers['webhook-signature']).toBe(new sdk.Webhook(secret).sign(headers['webhook-id'], sentAt, body));
    });

    test('a receiver ends a message, or disables itself, with `webhook-delivery`', async ({ world }) => {
      const { endpoint } = svixOf(sdk, world);
      const answers = ['abort-message', 'disable'].map((word) => ({
        status: 500,
        headers: { 'webhook-delivery': word },
      }));
      const { appId, id, requests } = await world.endpoint({ policy: 'svix', answers });
      for (const [index, disabled] of [false, true].entries()) {
        await world.publish('a');
        await world.advance('1m');
        expect(requests).toHaveLength(index + 1);
        expect(await endpoint.get(appId, id)).toMatchObject({ disabled });
      }
    });

    test('sendExample', async ({ world }) => {
      const svix = svixOf(sdk, world);
      const receiver = await world.endpoint({ format: 'payload' });
      const schemas = { 9: { examples: [{ old: true }] }, 10: { examples: [{ n: 0 }, { n: 1 }] } };
      await svix.eventType.create({ name: 'order.created', description: '', schemas });
      const send = (exampleIndex) =>
        svix.endpoint.sendExample(receiver.appId, receiver.id, { eventType: 'order.created', exampleIndex });
      expect(await send()).toMatchObject({
        eventType: 'order.created',
        payload: { n: 0 },
        id: receiver.requests[0].headers['webhook-id'],
      });
      await send(1);
      expect(receiver.requests.map(({ body }) => body)).toEqual(['{"n":0}', '{"n":1}']);
      await expect(send(2)).rejects.toMatchObject(refusedAt('body', 'exampleIndex'));
      await expect(
        svix.endpoint.sendExample(receiver.appId, receiver.id, { eventType: 'other', exampleIndex: 1 }),
      ).rejects.toMatchObject(refusedAt('body', 'exampleIndex'));
    });

    test('getStats, and recover as a background task', async ({ world }) => {
      const svix = svixOf(sdk, world);
      const receiver = await world.endpoint({ policy: 'iletiniz', answers: [200, 400, 400, 200] });
      const { appId, id } = receiver;
      const since = nowOf(world);
      for (const n of [1, 2, 3]) {
        await svix.message.create(appId, { eventType: 'a', payload: { n } });
        await world.advance('1s');
      }
      expect(await svix.endpoint.getStats(appId, id)).toMatchObject({ success: 1, fail: 2, pending: 0, sending: 0 });
      expect(await svix.endpoint.getStats(appId, id, { until: nowOf(world, -3_600_000) })).toMatchObject({
        success: 0,
        fail: 0,
      });

      const task = await svix.endpoint.recover(appId, id, { since });
      expect(task).toMatchObject({ task: 'endpoint.recover', status: 'running' });
      await world.advance('1s');
      expect(
        receiver.requests
          .slice(3)
          .map(({ body }) => JSON.parse(body).data.n)
          .sort(),
      ).toEqual([2, 3]);
      const finished = await svix.backgroundTask.get(task.id);
      expect(finished).toMatchObject({ id: task.id, status: 'finished', data: { succeeded: 2 } });
      expect((await svix.backgroundTask.list({ status: 'finished', task: 'endpoint.recover' })).data).toEqual([
        finished,
      ]);
      expect((await svix.backgroundTask.list({ status: 'running' })).data).toEqual([]);
    });
  });

  describe('message', () => {
    test("create reaches a receiver that checks it with Svix's verifier; get and expungeContent", async ({ world }) => {
      const { message } = svixOf(sdk, world);
      const receiver = await world.endpoint({ format: 'svix', channels: ['branch-1'] });
      const { appId } = receiver;
      await message.create(appId, { eventType: 'order.created', payload: {}, channels: ['branch-2'] });
      const fields = {
        eventType: 'order.created',
        eventId: 'order-7',
        payload: { total: 12 },
        channels: ['branch-1'],
        tags: ['vip'],
      };
      const created = await message.create(appId, fields, WHOLE);
      expect(created).toMatchObject({
        ...fields,
        id: expect.stringMatching(/^[0-9a-f]{32}$/),
        timestamp: nowOf(world),
      });

      await world.settle();
      expect(receiver.requests).toHaveLength(1);
      const [{ body, headers }] = receiver.requests;
      const svixHeaders = Object.fromEntries(Object.entries(headers).filter(([name]) => name.startsWith('svix-')));
      const now = vi.spyOn(Date, 'now').mockReturnValue(world.ctx.clock.now());
      try {
        const verifier = new sdk.Webhook(receiver.secret);
        expect(body).toBe('{"total":12}');
        expect(() => verifier.verify(body, svixHeaders)).not.toThrow();
        expect(() => verifier.verify('{"total":13}', svixHeaders)).toThrow();
      } finally {
        now.mockRestore();
      }

      expect(await message.get(appId, 'order-7', WHOLE)).toEqual(created);
      expect(await message.get(appId, created.id, { withContent: false })).toEqual({ ...created, payload: {} });
      await message.expungeContent(appId, created.id);
      expect(await message.get(appId, created.id, WHOLE)).toEqual({ ...created, payload: { expired: true } });
    });

    test('create with a retention of its own', async ({ world }) => {
      const { message } = svixOf(sdk, world);
      const { id: app } = await world.app();
      const create = (fields) => message.create(app, { eventType: 'a', payload: { n: 1 }, ...fields });
      const made = [await create({ payloadRetentionHours: 1 }), await create({ payloadRetentionPeriod: 5 })];
      await world.advance('2h');
      await runRetention(world.ctx);
      const read = await Promise.all(made.map(({ id }) => message.get(app, id, WHOLE)));
      expect(read.map(({ payload }) => payload)).toEqual([{ expired: true }, { n: 1 }]);
    });

    test('create with a raw payload, an idempotency key, or a new application', async ({ world }) => {
      const svix = svixOf(sdk, world);
      const receiver = await world.endpoint({ format: 'payload' });
      const create = (body, options) => svix.message.create(receiver.appId, body, options);
      const raw = '{ "id": 9007199254740993, "price": 1.10 }\n';
      const first = await create(sdk.messageInRaw('a', raw, 'application/json'), { idempotencyKey: 'k' });
      expect((await create(sdk.messageInRaw('a', raw), { idempotencyKey: 'k' })).id).toBe(first.id);
      await world.settle();
      expect(receiver.requests.map(({ body }) => body)).toEqual([raw]);
      expect(verifies(world, receiver.secret, receiver.requests[0])).toBe(true);
      await expect(create(sdk.messageInRaw('a', '<order/>'))).rejects.toMatchObject(
        refusedAt('body', 'transformationsParams', 'rawPayload'),
      );
      await expect(create(sdk.messageInRaw('a', '1', 'text/xml'))).rejects.toMatchObject(
        refusedAt('body', 'transformationsParams', 'headers', 'content-type'),
      );

      const withApp = (name, uid = 'fresh') => ({ eventType: 'a', payload: {}, application: { name, uid } });
      await svix.message.create('fresh', withApp('Fresh'));
      await svix.message.create('fresh', withApp('Ignored'));
      expect((await svix.application.get('fresh')).name).toBe('Fresh');
      expect((await svix.message.list('fresh')).data).toHaveLength(2);
      await expect(svix.message.create('one', withApp('x', 'other'))).rejects.toMatchObject(
        refusedAt('body', 'application', 'uid'),
      );
    });

    test('list, both ways and filtered', async ({ world }) => {
      const { message } = svixOf(sdk, world);
      const { id: app } = await world.app();
      const made = [];
      for (const fields of [{ eventType: 'a', channels: ['x'] }, { eventType: 'b', tags: ['t'] }, { eventType: 'c' }]) {
        made.push(await message.create(app, { ...fields, payload: fields }, WHOLE));
        await world.advance('1s');
      }
      const [a, b, c] = made.map(({ id }) => id);
      const list = async (options) => ids(await message.list(app, options));
      const first = await message.list(app, { limit: 2, ...WHOLE });
      expect(first).toMatchObject({ data: [made[2], made[1]], done: false });
      const second = await message.list(app, { iterator: first.iterator, withContent: false });
      expect(second).toMatchObject({ data: [{ id: a, payload: {} }], done: true });
      expect(await list({ iterator: second.prevIterator, limit: 1 })).toEqual([b]);
      expect(await list({ eventTypes: ['a', 'c'] })).toEqual([c, a]);
      expect([await list({ channel: 'x' }), await list({ tag: 't' })]).toEqual([[a], [b]]);
      expect([await list({ after: made[1].timestamp }), await list({ before: made[1].timestamp })]).toEqual([
        [c, b],
        [a],
      ]);
    });
  });

  test('messageAttempt', async ({ world }) => {
    const svix = svixOf(sdk, world);
    const { messageAttempt: attempts } = svix;
    const app = await world.app({ policy: 'muditapos' });
    const receiver = await world.endpoint({
      app,
      uid: 'main',
      answers: [
        { status: 500, body: 'oops' },
        { status: 200, body: 'ok' },
      ],
    });
    const message = await svix.message.create(app.id, {
      eventType: 'a',
      eventId: 'e1',
      payload: { n: 1 },
      tags: ['t'],
    });
    await world.settle();
    const waiting = { status: 3, nextAttempt: nowOf(world, 60_000) };
    expect((await attempts.listAttemptedMessages(app.id, 'main', WHOLE)).data).toMatchObject([
      { id: message.id, payload: { n: 1 }, ...waiting },
    ]);
    expect((await attempts.listAttemptedDestinations(app.id, 'e1')).data).toMatchObject([
      { id: receiver.id, url: receiver.url, ...waiting },
    ]);

    await world.advance('60s');
    const { data } = await attempts.listByMsg(app.id, 'e1', WHOLE);
    const common = {
      id: expect.stringMatching(/^atmpt_/),
      msgId: message.id,
      endpointId: receiver.id,
      url: receiver.url,
      triggerType: 0,
    };
    expect(data).toMatchObject([
      { ...common, status: 0, statusText: 'success', responseStatusCode: 200, response: 'ok', timestamp: nowOf(world) },
      {
        ...common,
        status: 2,
        statusText: 'fail',
        responseStatusCode: 500,
        response: 'oops',
        timestamp: nowOf(world, -60_000),
      },
    ]);
    const [succeeded, failed] = data;
    const byEndpoint = (options) => attempts.listByEndpoint(app.id, 'main', options);
    expect(await attempts.get(app.id, message.id, failed.id)).toEqual(failed);
    expect((await byEndpoint({ status: 0, withMsg: true, ...WHOLE })).data).toMatchObject([
      { id: succeeded.id, msg: { payload: { n: 1 } } },
    ]);
    expect(ids(await byEndpoint({ statusCodeClass: 500, tag: 't', eventTypes: ['a'] }))).toEqual([failed.id]);
    expect(ids(await byEndpoint({ tag: 'other' }))).toEqual([]);
    const second = await byEndpoint({ iterator: (await byEndpoint({ limit: 1 })).iterator });
    expect([ids(second), ids(await byEndpoint({ iterator: second.prevIterator }))]).toEqual([
      [failed.id],
      [succeeded.id],
    ]);

    await attempts.expungeContent(app.id, message.id, failed.id);
    expect(await attempts.get(app.id, message.id, failed.id)).toEqual({ ...failed, response: '' });

    await attempts.resend(app.id, 'e1', 'main');
    await world.settle();
    expect(receiver.requests.map(({ headers }) => headers['webhook-id'])).toEqual(Array(3).fill(message.id));
    expect((await attempts.listByMsg(app.id, message.id, { endpointId: 'main', limit: 1 })).data).toMatchObject([
      { status: 0, triggerType: 1 },
    ]);
  });

  test('resend sends at once while a retry waits', async ({ world }) => {
    const receiver = await world.endpoint({ policy: 'svix', answers: [500, 500, 200] });
    const { id } = await world.publish('a');
    await world.advance('1m');
    expect(receiver.requests).toHaveLength(2);
    await svixOf(sdk, world).messageAttempt.resend(receiver.appId, id, receiver.id);
    await world.settle();
    expect(receiver.requests).toHaveLength(3);
  });

  test('eventType', async ({ world }) => {
    const { eventType } = svixOf(sdk, world);
    const names = async (options) => (await eventType.list(options)).data.map(({ name }) => name);
    const fields = {
      name: 'order.created',
      description: 'An order',
      groupName: 'Orders',
      schemas: { 1: { type: 'object' } },
      deprecated: false,
    };
    const created = await eventType.create(fields);
    expect(created).toEqual({ ...fields, archived: false, createdAt: nowOf(world), updatedAt: nowOf(world) });
    expect(await eventType.get('order.created')).toEqual(created);
    await expect(eventType.create(fields)).rejects.toMatchObject({ code: 409 });
    expect(await eventType.patch('order.created', { deprecated: true })).toEqual({ ...created, deprecated: true });
    expect((await eventType.list({ withContent: true })).data[0].schemas).toEqual(fields.schemas);
    expect((await eventType.list()).data[0].schemas).toBeNull();

    const highlights = [{ label: 'Sipariş', pointer: '/id' }];
    await world.api('PATCH', '/event-type/order.created', { highlights });
    expect(await eventType[upsert]('order.created', { description: 'New' })).toEqual({
      ...created,
      description: 'New',
      groupName: null,
      schemas: null,
    });
    expect((await world.api('GET', '/event-type/order.created')).body.highlights).toEqual(highlights);

    await eventType[upsert]('invoice.paid', { description: 'Upserted' });
    expect([await names(), await names({ order: 'descending', limit: 1 })]).toEqual([
      ['invoice.paid', 'order.created'],
      ['order.created'],
    ]);
    await eventType.delete('order.created');
    expect([await names(), await names({ includeArchived: true })]).toEqual([
      ['invoice.paid'],
      ['invoice.paid', 'order.created'],
    ]);
    expect(await eventType.create(fields)).toEqual(created);
    await eventType.delete('order.created', { expunge: true });
    expect(await names({ includeArchived: true })).toEqual(['invoice.paid']);
  });

  test('authentication', async ({ world }) => {
    const { authentication } = svixOf(sdk, world);
    const [app, other] = [await world.app(), await world.app()];
    const access = await authentication.appPortalAccess(app.id, { readOnly: true });
    expect(access.url.startsWith(`${world.url}/link`)).toBe(true);
    const visitor = svixOf(sdk, world, access.token);
    expect(ids(await visitor.application.list())).toEqual([app.id]);
    await expect(visitor.application.get(other.id)).rejects.toMatchObject({ code: 404 });
    await expect(visitor.endpoint.create(app.id, { url: 'https://example.com' })).rejects.toMatchObject({ code: 403 });
    await visitor.authentication.logout();
    await expect(visitor.application.get(app.id)).rejects.toMatchObject({
      code: 401,
      body: { code: 'authentication_failed' },
    });

    const { token } = await authentication.appPortalAccess('fresh', { application: { name: 'Fresh', uid: 'fresh' } });
    expect((await svixOf(sdk, world, token).application.get('fresh')).name).toBe('Fresh');
    await authentication.expireAll('fresh');
    await expect(svixOf(sdk, world, token).application.get('fresh')).rejects.toMatchObject({ code: 401 });
  });

  test('what Teslim cannot honour is refused by name', async ({ world }) => {
    const svix = svixOf(sdk, world);
    const { appId, url } = await world.endpoint();
    const publish = (fields) => svix.message.create(appId, { eventType: 'a', payload: {}, ...fields });
    await expect(publish({ deliverAt: new Date() })).rejects.toMatchObject(refusedAt('body', 'deliverAt'));
    for (const fields of [{ featureFlags: ['beta'] }, ...(version === 1 ? [{ featureFlag: 'beta' }] : [])])
      await expect(svix.eventType.create({ name: 'a', description: '', ...fields })).rejects.toMatchObject(
        refusedAt('body', ...Object.keys(fields)),
      );
    if (version === 1)
      await expect(svix.endpoint.create(appId, { url, version: 2 })).rejects.toMatchObject(
        refusedAt('body', 'version'),
      );
    await expect(svix.application.list({ excludeAppsWithSvixPlayEndpoints: true })).rejects.toMatchObject(
      refusedAt('query', 'exclude_apps_with_svix_play_endpoints'),
    );

    const absent = [
      () => svix.message.precheck(appId, { eventType: 'a' }),
      ...(version === 1 ? [() => svix.authentication.dashboardAccess(appId)] : []),
      () => svix.integration.list(appId),
    ];
    for (const call of absent)
      await expect(call()).rejects.toMatchObject({ code: 404, body: { detail: expect.stringContaining('no route') } });
  });
});

test('getAttemptStats, which version 2 adds, counts attempts where getStats counts deliveries', async ({ world }) => {
  const { endpoint } = svixOf(SDKS[1].sdk, world);
  const { appId, id } = await world.endpoint({ policy: 'muditapos', answers: [500, 500, 200] });
  await world.publish('a');
  await world.advance('1h');
  expect(await endpoint.getStats(appId, id)).toMatchObject({ success: 1, fail: 0 });
  expect(await endpoint.getAttemptStats(appId, id)).toEqual({ success: 1, fail: 2, canceled: 0 });
  for (const period of [{ since: nowOf(world) }, { until: nowOf(world, -7_200_000) }])
    expect(await endpoint.getAttemptStats(appId, id, period)).toEqual({ success: 0, fail: 0, canceled: 0 });
});
