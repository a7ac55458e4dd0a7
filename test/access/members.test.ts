import { once } from 'node:events';
import { request } from 'node:http';
import { describe, expect } from 'vitest';
import { signInWithLink, signInWithPassword } from '@/lib/accounts/sign-in';
import { addPerson } from '@/test/support/people';
import { test } from '@/test/support/world';
import { ANONYMOUS, make, PASSWORD, statusOf, tokenOf, withMail } from './calls';

describe('a cookie', () => {
  test("authorises a write only from the portal's own origin", async ({ world }) => {
    const app = await world.app();
    const { cookie } = (await addPerson(world, 'developer', { app })).as.headers;
    const write = (origin?: string) =>
      statusOf(
        world,
        'POST',
        `/app/${app.id}/token`,
        { token: null, headers: { cookie, ...(origin && { origin }) } },
        { name: 'x' },
      );

    for (const origin of [undefined, 'null', 'https://example.com', 'http://127.0.0.1:1', `${world.url}.example.com`]) {
      expect.soft(await write(origin), origin).toBe(403);
    }
    expect(await write(world.url)).toBe(201);
    expect(await statusOf(world, 'GET', `/app/${app.id}`, { token: null, headers: { cookie } })).toBe(200);
  });

  test('behind an https proxy it is bound to the host, and the public origin is the one that counts', async ({
    world,
  }) => {
    world.ctx.settings.url = 'https://hooks.example.com';
    const { cookie } = (await addPerson(world, 'operator')).as.headers;
    const write = (origin) =>
      statusOf(world, 'POST', '/key', { token: null, headers: { cookie, origin } }, { name: 'x' });
    expect(cookie).toMatch(/^__Host-/);
    expect([await write('https://hooks.example.com'), await write('http://hooks.example.com')]).toEqual([201, 403]);
  });

  test('works beside the Basic header of a proxy, but not once altered, logged out or 30 days old', async ({
    world,
  }) => {
    const [leaver, stayer] = [await addPerson(world, 'operator'), await addPerson(world, 'operator')];
    const me = (headers) => statusOf(world, 'GET', '/me', { token: null, headers });
    expect(await me({ ...leaver.as.headers, authorization: 'Basic YTpi' })).toBe(200);
    expect(await me({ cookie: `${leaver.as.headers.cookie.slice(0, -8)}AAAAAAAA` })).toBe(401);

    await make(world, '/auth/logout', undefined, leaver.as);
    expect([await me(leaver.as.headers), await me(stayer.as.headers)]).toEqual([401, 200]);
    await world.jump('30d');
    expect(await me(stayer.as.headers)).toBe(401);
  });
});

describe('members', () => {
  test('a change of role or a removal holds from the next request, and ends their invitations', async ({ world }) => {
    const app = await world.app();
    const path = `/app/${app.id}`;
    const [stayer, leaver] = [
      await addPerson(world, 'developer', { app }),
      await addPerson(world, 'developer', { app }),
    ];
    const invite = () => world.api('POST', `${path}/invitation`, { email: 'back-door@example.com' }, leaver.as);
    const linkStatus = ({ body }) => statusOf(world, 'POST', '/auth/link', ANONYMOUS, { token: tokenOf(body.url) });
    const setRole = (role) => world.api('PATCH', `${path}/member/${leaver.id}`, { role }, stayer.as);

    const first = await invite();
    expect((await setRole('read-only')).body).toMatchObject({ email: leaver.email, role: 'read-only' });
    expect([(await invite()).status, await linkStatus(first)]).toEqual([403, 404]);

    await setRole('developer');
    const second = await invite();
    expect(await statusOf(world, 'DELETE', `${path}/member/${leaver.id}`, stayer.as)).toBe(204);
    expect([await statusOf(world, 'GET', path, leaver.as), await linkStatus(second)]).toEqual([404, 404]);
    expect((await world.api('GET', `${path}/member`)).body.data).toMatchObject([{ id: stayer.id }]);
  });

  test('nobody removes or demotes themselves, and another operator can', async ({ world }) => {
    const app = await world.app();
    const developer = await addPerson(world, 'developer', { app });
    const operator = await addPerson(world, 'operator');
    expect(await statusOf(world, 'DELETE', `/app/${app.id}/member/${developer.id}`, developer.as)).toBe(409);
    expect(await statusOf(world, 'POST', `/user/${operator.id}/demote`, operator.as)).toBe(409);
    expect(await statusOf(world, 'DELETE', `/user/${operator.id}`, operator.as)).toBe(409);

    await world.api('DELETE', `/user/${developer.id}`, undefined, operator.as);
    await make(world, `/user/${operator.id}/demote`);
    expect(await statusOf(world, 'GET', '/me', developer.as)).toBe(401);
    expect(await statusOf(world, 'GET', '/user', operator.as)).toBe(403);
  });

  test('users are found by any part of their address, taken as plain text', async ({ world }) => {
    for (const email of ['a_b@example.com', 'axb@example.com']) await addPerson(world, null, { email });
    const { data } = (await world.api('GET', '/user?q=A_B')).body;
    expect(data).toMatchObject([{ email: 'a_b@example.com', hasPassword: false, applicationCount: 0 }]);
  });
});

describe('an invitation', () => {
  const signUp = (world, url, password = PASSWORD) =>
    statusOf(world, 'POST', '/auth/invitation/sign-up', ANONYMOUS, { token: tokenOf(url), password });

  test('makes an account with its role, once, and a refused password does not spend it', async ({ world }) => {
    const app = await world.app();
    const invited = await make(world, `/app/${app.id}/invitation`, { email: ' New@Example.com ', role: 'read-only' });
    expect(invited).toMatchObject({ email: 'new@example.com', mailed: false });

    expect(await signUp(world, invited.url, 'short')).toBe(422);
    expect([await signUp(world, invited.url), await signUp(world, invited.url)]).toEqual([204, 404]);
    const { data } = (await world.api('GET', `/app/${app.id}/member`)).body;
    expect(data).toMatchObject([{ email: 'new@example.com', role: 'read-only' }]);
    expect((await world.api('POST', `/app/${app.id}/invitation`, { email: 'new@example.com' })).status).toBe(409);
  });

  test("never sets an existing account's password, nor signs anyone in", async ({ world }) => {
    const app = await world.app();
    const inviter = await addPerson(world, 'developer', { app });
    const owner = await addPerson(world, null, { password: PASSWORD });
    const { url } = await make(world, `/app/${app.id}/invitation`, { email: owner.email }, inviter.as);
    const token = tokenOf(url);

    expect(await signUp(world, url, 'the inviter’s choice')).toBe(409);
    expect(await statusOf(world, 'POST', '/auth/reset', ANONYMOUS, { token, password: 'the inviter’s choice' })).toBe(
      404,
    );
    await expect(signInWithLink(world.ctx, token)).rejects.toThrow('expired');
    expect(await statusOf(world, 'POST', '/auth/invitation/accept', inviter.as, { token })).toBe(403);
    await signInWithPassword(world.ctx, { email: owner.email, password: PASSWORD, address: '' });

    expect(await statusOf(world, 'GET', `/app/${app.id}`, owner.as)).toBe(404);
    expect(await statusOf(world, 'POST', '/auth/invitation/accept', owner.as, { token })).toBe(204);
    expect(await statusOf(world, 'GET', `/app/${app.id}`, owner.as)).toBe(200);
  });

  test('ends when it is replaced, withdrawn or 7 days old', async ({ world }) => {
    const path = `/app/${(await world.app()).id}/invitation`;
    const replaced = await make(world, path, { email: 'a@example.com' });
    const old = await make(world, path, { email: 'a@example.com' });
    const withdrawn = await make(world, path, { email: 'b@example.com' });
    await world.api('DELETE', `${path}/${withdrawn.id}`);
    expect((await world.api('GET', path)).body.data.map(({ id }) => id)).toEqual([old.id]);
    expect([await signUp(world, replaced.url), await signUp(world, withdrawn.url)]).toEqual([404, 404]);
    await world.jump('7d');
    expect(await signUp(world, old.url)).toBe(404);
  });

  test('can make an operator', async ({ world }) => {
    await signUp(world, (await make(world, '/invitation', { email: 'ops@example.com' })).url);
    expect((await world.api('GET', '/user')).body.data).toMatchObject([{ email: 'ops@example.com', operator: true }]);
  });

  test('is mailed in the language asked for, and still made when the mail server refuses', async ({ world }) => {
    const smtp = await withMail(world);
    const path = `/app/${(await make(world, '/app', { name: 'Şube\nBcc: other@example.com' })).id}/invitation`;
    const { url, mailed } = await make(world, path, { email: 'a@example.com', language: 'tr' });
    expect(mailed).toBe(true);
    expect(smtp.mails).toMatchObject([{ to: ['a@example.com'], text: expect.stringContaining(url) }]);
    expect(smtp.mails[0].text).toContain('geliştirici olarak davet ediyor');

    smtp.refuse(550);
    const unsent = await make(world, path, { email: 'b@example.com' });
    expect([unsent.mailed, await signUp(world, unsent.url)]).toEqual([false, 204]);
  });

  test('is mailed with a link that ignores the Host header', async ({ world }) => {
    const smtp = await withMail(world);
    const app = await world.app();
    const { cookie } = (await addPerson(world, 'developer', { app })).as.headers;
    const headers = { cookie, host: 'elsewhere.example', origin: 'http://elsewhere.example' };
    const asking = request(`${world.url}/api/v1/app/${app.id}/invitation`, { method: 'POST', headers });
    (await once(asking.end('{"email": "a@example.com"}'), 'response'))[0].resume();
    expect(smtp.mails[0].text).toContain(`${world.url}/link#`);
  });

  test('is refused for a bad address, and past 30 an hour from one developer', async ({ world }) => {
    const app = await world.app();
    const developer = await addPerson(world, 'developer', { app });
    const invite = (email) => statusOf(world, 'POST', `/app/${app.id}/invitation`, developer.as, { email });
    for (const email of ['', 'nobody', 'a@example.com, b@example.com']) expect(await invite(email)).toBe(422);
    const statuses = await Promise.all(Array.from({ length: 31 }, (_, n) => invite(`${n}@example.com`)));
    expect(statuses.filter((status) => status !== 201)).toEqual([429]);
  });
});
