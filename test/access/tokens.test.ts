import { describe, expect } from 'vitest';
import { deleteExpiredAccess } from '@/lib/accounts/delete-expired';
import { signInWithLink } from '@/lib/accounts/sign-in';
import { SDKS, svixOf } from '@/test/api/requests';
import { OPERATOR_KEY } from '@/test/support/context';
import { addPerson } from '@/test/support/people';
import { test } from '@/test/support/world';
import { ANONYMOUS, make, statusOf, tokenOf } from './calls';

describe('keys and tokens', () => {
  test('an operator key works until it is revoked, and only its hash is kept', async ({ world }) => {
    const { id, token } = await make(world, '/key', { name: 'Backend' });
    expect((await world.api('GET', '/me', undefined, { token })).body).toMatchObject({
      name: 'Backend',
      operator: true,
    });

    const listed = await world.api('GET', '/key');
    expect(listed.body.data).toMatchObject([
      { id, hint: token.slice(-4), lastUsedAt: new Date(world.ctx.clock.now()).toISOString() },
    ]);
    const stored = JSON.stringify(await world.ctx.db.sql('select * from teslim.token'));
    expect(listed.text + stored).not.toContain(token.slice(-64, -4));

    await world.api('DELETE', `/key/${id}`);
    expect(await statusOf(world, 'GET', '/me', { token })).toBe(401);
  });

  test('a key stops at its expiry, which cannot lie in the past', async ({ world }) => {
    const now = world.ctx.clock.now();
    expect((await world.api('POST', '/key', { name: 'Late', expiresAt: new Date(now) })).status).toBe(422);
    const { token } = await make(world, '/key', { name: 'Brief', expiresAt: new Date(now + 60_000) });
    await world.advance('59s');
    expect(await statusOf(world, 'GET', '/me', { token })).toBe(200);
    await world.advance('1s');
    expect(await statusOf(world, 'GET', '/me', { token })).toBe(401);
  });

  test('the scheme may be in any case, with stray spaces', async ({ world }) => {
    const headers = { authorization: `bearer   ${OPERATOR_KEY} ` };
    expect(await statusOf(world, 'GET', '/me', { token: null, headers })).toBe(200);
  });

  test("an application's token goes with its application", async ({ world }) => {
    const app = await world.app();
    const { token } = await make(world, `/app/${app.id}/token`, { name: 'Feed' });
    await world.api('DELETE', `/app/${app.id}`);
    expect(await statusOf(world, 'GET', '/me', { token })).toBe(401);
  });

  test('neither a token nor a developer can publish, or change a policy or the environment', async ({ world }) => {
    const endpoint = await world.endpoint();
    const path = `/app/${endpoint.appId}`;
    const { token } = await make(world, `${path}/token`, { name: 'Deploy' });
    const developer = await addPerson(world, 'developer', { app: { id: endpoint.appId } });
    const { environment } = (await world.api('GET', path)).body;
    const url = 'https://example.com/hook';

    for (const caller of [{ token }, developer.as]) {
      for (const [method, to, body] of [
        ['POST', `${path}/msg`, { eventType: 'a', payload: {} }],
        ['PATCH', path, { policy: 'iletiniz' }],
        ['PATCH', path, { environment: environment === 'sandbox' ? 'production' : 'sandbox' }],
        ['POST', `${path}/endpoint`, { url, policy: 'iletiniz' }],
        ['PATCH', `${path}/endpoint/${endpoint.id}`, { policy: 'iletiniz' }],
        ['PUT', `${path}/endpoint/${endpoint.id}`, { url, policy: 'iletiniz' }],
        ['PUT', `${path}/endpoint/new-uid`, { url, policy: 'iletiniz' }],
        ['POST', `/auth/app-portal-access/${endpoint.appId}`, {}],
      ] as const) {
        expect
          .soft(await statusOf(world, method, to, caller, body), `${method} ${to} ${JSON.stringify(body)}`)
          .toBe(403);
      }
      expect(await statusOf(world, 'POST', `${path}/endpoint`, caller, { url })).toBe(201);
    }
  });

  test('a token or a portal link cannot hand out access that would outlive it', async ({ world }) => {
    const app = await world.app();
    const holders = [
      await make(world, `/app/${app.id}/token`, { name: 'Deploy' }),
      await make(world, `/auth/app-portal-access/${app.id}`),
    ];
    for (const { token } of holders) {
      expect(await statusOf(world, 'POST', `/app/${app.id}/token`, { token }, { name: 'More' })).toBe(403);
      expect(await statusOf(world, 'POST', `/app/${app.id}/invitation`, { token }, { email: 'a@example.com' })).toBe(
        403,
      );
    }
    const developer = await addPerson(world, 'developer', { app });
    const made = await make(world, `/app/${app.id}/token`, { name: 'More' }, developer.as);
    expect(made.createdBy).toBe(developer.email);
  });

  test('one Idempotency-Key gives one token to its caller, another to anyone else, and stores neither', async ({
    world,
  }) => {
    const app = await world.app();
    const developer = await addPerson(world, 'developer', { app });
    const headers = { 'idempotency-key': 'same' };
    const ask = (options) => make(world, `/app/${app.id}/token`, { name: 'Feed' }, options);

    const first = await ask({ headers });
    expect((await ask({ headers })).token).toBe(first.token);
    expect((await ask({ token: null, headers: { ...headers, ...developer.as.headers } })).token).not.toBe(first.token);
    const stored = await world.ctx.db.sql('select * from teslim.idempotent_answer');
    expect(stored).toHaveLength(2);
    expect(JSON.stringify(stored)).not.toContain(first.token);
  });

  test("a developer's tests, redeliveries and recoveries share 60 a minute, and an operator's are free", async ({
    world,
  }) => {
    const endpoint = await world.endpoint();
    const path = `/app/${endpoint.appId}`;
    const { token } = await make(world, `${path}/token`, { name: 'Script' });
    const testPath = `${path}/endpoint/${endpoint.id}/test`;
    const { deliveryId } = await make(world, testPath);
    const channel = await make(world, `${path}/alert-channel`, { kind: 'slack', url: endpoint.url });

    const statuses = await Promise.all(Array.from({ length: 62 }, () => statusOf(world, 'POST', testPath, { token })));
    expect(statuses.filter((status) => status === 200)).toHaveLength(60);
    for (const [to, body] of [
      [`${path}/delivery/${deliveryId}/redeliver`],
      [`${path}/endpoint/${endpoint.id}/recover`, { since: new Date(world.ctx.clock.now() - 1000) }],
      [`${path}/endpoint/${endpoint.id}/send-example`, { eventType: 'a' }],
      [`${path}/alert-channel/${channel.id}/test`],
    ] as const) {
      const refused = await world.api('POST', to, body, { token });
      expect.soft([refused.status, refused.body.detail], to).toEqual([429, expect.stringContaining('The limit is 60')]);
    }
    expect((await world.api('POST', testPath)).status).toBe(200);
    await world.advance('60s');
    expect(await statusOf(world, 'POST', testPath, { token })).toBe(200);
  });
});

describe('portal links', () => {
  const rolesOf = async (world, token) => (await world.api('GET', '/me', undefined, { token })).body.roles;

  test.for(SDKS)('svix $version makes one with its application, and logs it out', async ({ sdk }, { world }) => {
    const application = { name: 'Lokanta', uid: 'lokanta' };
    const { url, token } = await svixOf(sdk, world).authentication.appPortalAccess('lokanta', { application });
    const app = await svixOf(sdk, world, token).application.get('lokanta');
    expect(await rolesOf(world, token)).toEqual({ [app.id]: 'developer' });
    expect(url).toMatch(`${world.url}/link#`);

    await svixOf(sdk, world, token).authentication.logout();
    expect(await statusOf(world, 'GET', '/me', { token })).toBe(401);
    expect(await statusOf(world, 'POST', '/auth/link', ANONYMOUS, { token: tokenOf(url) })).toBe(404);
    await expect(svixOf(sdk, world).authentication.logout()).rejects.toMatchObject({ code: 403 });
  });

  test('it is read-only if asked either way, and what Teslim cannot honour is refused by name', async ({ world }) => {
    const app = await world.app();
    const path = `/auth/app-portal-access/${app.id}`;
    for (const body of [{ readOnly: true }, { capabilities: ['ViewBase'] }]) {
      expect(await rolesOf(world, (await make(world, path, body)).token)).toEqual({ [app.id]: 'read-only' });
    }
    const managing = ['ViewBase', 'ManageEndpoint', 'CreateAttempts'];
    const everything = await make(world, path, { capabilities: [...managing, 'ManageEndpointSecret'] });
    expect(await rolesOf(world, everything.token)).toEqual({ [app.id]: 'developer' });
    for (const body of [
      { capabilities: ['ViewBase', 'CreateAttempts'] },
      { capabilities: managing },
      { featureFlags: ['beta'] },
      { expiry: 60 },
    ]) {
      expect((await world.api('POST', path, body)).body.detail).toMatchObject([
        { loc: ['body', ...Object.keys(body)] },
      ]);
    }
  });

  test('of ten who follow one at once, one gets in', async ({ world }) => {
    const { url } = await make(world, `/auth/app-portal-access/${(await world.app()).id}`);
    const results = await Promise.allSettled(Array.from({ length: 10 }, () => signInWithLink(world.ctx, tokenOf(url))));
    expect(results.filter(({ status }) => status === 'fulfilled')).toHaveLength(1);
  });

  test('link and token expire together, and their rows are then deleted', async ({ world }) => {
    const { url, token } = await make(world, `/auth/app-portal-access/${(await world.app()).id}`, { expiry: 3600 });
    const statuses = async () => [
      await statusOf(world, 'GET', '/me', { token }),
      await statusOf(world, 'POST', '/auth/link', ANONYMOUS, { token: tokenOf(url) }),
    ];
    await world.advance('3599s');
    await deleteExpiredAccess(world.ctx);
    expect(await statuses()).toEqual([200, 200]);
    await world.advance('1s');
    expect(await statuses()).toEqual([401, 404]);
    await deleteExpiredAccess(world.ctx);
    expect([await world.ctx.db.prisma.token.count(), await world.ctx.db.prisma.link.count()]).toEqual([0, 0]);
  });

  test.for(SDKS)('svix $version ends the named visits or all of them, and no token', async ({ sdk }, { world }) => {
    const app = await world.app();
    const { authentication } = svixOf(sdk, world);
    const holders = [
      await authentication.appPortalAccess(app.id, { sessionId: 'one' }),
      await authentication.appPortalAccess(app.id, { sessionId: 'two' }),
      await authentication.appPortalAccess((await world.app()).id, { sessionId: 'one' }),
      await make(world, `/app/${app.id}/token`, { name: 'Feed' }),
    ];
    const statuses = () => Promise.all(holders.map(({ token }) => statusOf(world, 'GET', '/me', { token })));

    await authentication.expireAll(app.id, { sessionIds: ['one'] });
    expect(await statuses()).toEqual([401, 200, 200, 200]);
    await expect(signInWithLink(world.ctx, tokenOf(holders[0].url))).rejects.toThrow('expired');
    await authentication.expireAll(app.id, {});
    expect(await statuses()).toEqual([401, 401, 200, 200]);
  });
});
