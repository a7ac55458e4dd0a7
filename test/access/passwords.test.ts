import { once } from 'node:events';
import { request } from 'node:http';
import { describe, expect } from 'vitest';
import { clientAddress } from '@/api/client-address';
import { createOperator } from '@/lib/accounts/create-operator';
import { signInWithLink, signInWithPassword } from '@/lib/accounts/sign-in';
import { createSignInLink } from '@/lib/accounts/sign-in-link';
import { addPerson } from '@/test/support/people';
import { test } from '@/test/support/world';
import { ANONYMOUS, make, PASSWORD, statusOf, tokenOf, withMail } from './calls';

const NEW_PASSWORD = 'another good password';

const signIn = (world, email, password, address = 'here') =>
  signInWithPassword(world.ctx, { email, password, address }).then(
    () => 'in',
    (refusal) => refusal.kind,
  );

describe('signing in', () => {
  test('an address may be typed in any case, and a password on any keyboard', async ({ world }) => {
    await addPerson(world, null, { email: 'a@example.com', password: 'yağmur çiçeği'.normalize('NFC') });
    expect(await signIn(world, ' A@Example.COM ', 'yağmur çiçeği'.normalize('NFD'))).toBe('in');
  });

  test('an account without a password, or no account, matches none', async ({ world }) => {
    const { email } = await addPerson(world, 'operator');
    for (const address of [email, 'nobody@example.com', '\0'])
      expect(await signIn(world, address, '')).toBe('unauthenticated');
  });

  test('ten failures, even at once, stop that account at that address for ten minutes', async ({ world }) => {
    const { email } = await addPerson(world, null, { password: PASSWORD });
    expect(await signIn(world, email, PASSWORD)).toBe('in');
    const results = await Promise.all(Array.from({ length: 13 }, () => signIn(world, email, 'wrong')));
    expect(results.filter((result) => result === 'unauthenticated')).toHaveLength(10);

    expect(await signIn(world, email.toUpperCase(), PASSWORD)).toBe('rate-limited');
    expect(await signIn(world, email, PASSWORD, 'elsewhere')).toBe('in');
    await world.advance('599s');
    expect(await signIn(world, email, PASSWORD)).toBe('rate-limited');
    await world.advance('1s');
    expect(await signIn(world, email, PASSWORD)).toBe('in');
  });

  test.for([
    ['ignores a forwarded address by default', [], '127.0.0.1', '203.0.113.9', '127.0.0.1'],
    [
      'believes a trusted proxy, but not what its client claims',
      ['127.0.0.1'],
      '127.0.0.1',
      '198.51.100.1, 203.0.113.9',
      '203.0.113.9',
    ],
    ['is the same over IPv6 as over IPv4', [], '::ffff:203.0.113.9', '', '203.0.113.9'],
    ['is the /64 of an IPv6 client', [], '2001:db8:0:1:2:3:4:5', '', '8193:3512:0:1'],
  ])('the client address %s', ([, trustProxy, remoteAddress, forwarded, expected]) => {
    const incoming = { socket: { remoteAddress }, headers: { 'x-forwarded-for': forwarded } };
    expect(clientAddress({ trustProxy }, incoming)).toBe(expected);
  });

  test('a sign-in link works once, within an hour', async ({ world }) => {
    await createOperator(world.ctx, { email: 'operator@localhost' });
    const link = async () => tokenOf(await createSignInLink(world.ctx, { baseUrl: world.url }));
    const [used, late] = [await link(), await link()];
    await signInWithLink(world.ctx, used);
    await expect(signInWithLink(world.ctx, used)).rejects.toThrow('already used');
    await world.advance('1h');
    await expect(signInWithLink(world.ctx, late)).rejects.toThrow('expired');
  });

  test('whoever signed up with an address first does not become the operator made for it', async ({ world }) => {
    const squatter = await addPerson(world, null, { password: PASSWORD });
    await createOperator(world.ctx, { email: squatter.email });
    expect(await statusOf(world, 'GET', '/me', squatter.as)).toBe(401);
    expect(await signIn(world, squatter.email, PASSWORD)).toBe('unauthenticated');
  });
});

describe('signing up', () => {
  const body = { email: 'new@example.com', password: PASSWORD };

  test('is refused unless it is open, and then gives a sandbox', async ({ world }) => {
    expect(await statusOf(world, 'POST', '/auth/sign-up', ANONYMOUS, body)).toBe(403);
    world.ctx.settings.signup = 'open';
    expect(await statusOf(world, 'POST', '/auth/sign-up', ANONYMOUS, { ...body, appName: 'Mine' })).toBe(204);
    expect(await statusOf(world, 'POST', '/auth/sign-up', ANONYMOUS, { ...body, email: 'NEW@example.com' })).toBe(409);

    const { data } = (await world.api('GET', '/app')).body;
    expect(data).toMatchObject([{ name: 'Mine', environment: 'sandbox' }]);
    const members = (await world.api('GET', `/app/${data[0].id}/member`)).body.data;
    expect(members).toMatchObject([{ email: body.email, role: 'developer' }]);
    expect(JSON.stringify(await world.ctx.db.sql('select * from teslim.account'))).not.toContain(PASSWORD);
  });

  test("where mail is sent, needs the link that only the address's owner gets", async ({ world }) => {
    const smtp = await withMail(world);
    world.ctx.settings.signup = 'open';
    const signUp = (fields) => statusOf(world, 'POST', '/auth/sign-up', ANONYMOUS, { ...body, ...fields });
    const ask = () => statusOf(world, 'POST', '/auth/sign-up/request', ANONYMOUS, { email: body.email });
    expect([await signUp({}), await ask()]).toEqual([422, 204]);
    await expect.poll(() => smtp.mails).toMatchObject([{ to: [body.email] }]);
    expect(await world.ctx.db.prisma.user.count()).toBe(0);

    const token = tokenOf(/http\S+/.exec(smtp.mails[0].text)[0]);
    expect(await signUp({ token, email: 'other@example.com' })).toBe(422);
    expect([await signUp({ token }), await signUp({ token })]).toEqual([204, 404]);

    expect([await signUp({}), await ask()]).toEqual([422, 204]);
    await expect.poll(() => smtp.mails[1]?.text).toContain('which has an account');
  });

  test("cannot be done under another's address by inviting it", async ({ world }) => {
    const smtp = await withMail(world);
    world.ctx.settings.signup = 'open';
    const app = await world.app();
    const stranger = await addPerson(world, 'developer', { app });
    const invited = await make(world, `/app/${app.id}/invitation`, { email: body.email }, stranger.as);
    expect(invited).toMatchObject({ url: null, mailed: true });
    expect(smtp.mails[0].text).toContain('/link#');
  });
});

describe('a new password', () => {
  const ask = (world, email) => statusOf(world, 'POST', '/auth/reset/request', ANONYMOUS, { email });
  const reset = (world, url) =>
    statusOf(world, 'POST', '/auth/reset', ANONYMOUS, { token: tokenOf(url), password: NEW_PASSWORD });
  const mailedLink = async (smtp) => {
    await expect.poll(() => smtp.mails).toHaveLength(1);
    return /http\S+/.exec(smtp.mails[0].text)[0];
  };

  test('by a mailed link ends every sign-in and every other reset link', async ({ world }) => {
    const smtp = await withMail(world);
    const person = await addPerson(world, null, { password: PASSWORD });
    const other = await make(world, `/user/${person.id}/reset-link`);
    expect([await ask(world, 'nobody@example.com'), await ask(world, person.email)]).toEqual([204, 204]);
    const url = await mailedLink(smtp);
    expect(smtp.mails[0].to).toEqual([person.email]);

    expect([await reset(world, url), await reset(world, url), await reset(world, other.url)]).toEqual([204, 404, 404]);
    expect(await statusOf(world, 'GET', '/me', person.as)).toBe(401);
    expect(await signIn(world, person.email, PASSWORD)).toBe('unauthenticated');
    expect(await signIn(world, person.email, NEW_PASSWORD)).toBe('in');
  });

  test('is mailed with a link that ignores the Host header, five times an hour at most', async ({ world }) => {
    const smtp = await withMail(world);
    const { email } = await addPerson(world, null);
    const headers = { host: 'elsewhere.example', 'content-type': 'application/json' };
    const asking = request(`${world.url}/api/v1/auth/reset/request`, { method: 'POST', headers }).end(
      JSON.stringify({ email }),
    );
    (await once(asking, 'response'))[0].resume();
    expect(await mailedLink(smtp)).toMatch(`${world.url}/link#`);

    const statuses = await Promise.all(Array.from({ length: 5 }, () => ask(world, email)));
    expect(statuses.filter((status) => status !== 204)).toEqual([429]);
    await expect.poll(() => smtp.mails).toHaveLength(5);
  });

  test("without mail takes an operator's link, which lasts an hour", async ({ world }) => {
    const person = await addPerson(world, null);
    expect(await ask(world, person.email)).toBe(403);
    const { url } = await make(world, `/user/${person.id}/reset-link`);
    await world.advance('1h');
    expect(await reset(world, url)).toBe(404);
  });

  test('by its owner needs the current one, and ends only their other sign-ins', async ({ world }) => {
    const person = await addPerson(world, null, { password: PASSWORD });
    await signIn(world, person.email, PASSWORD);
    const change = (currentPassword) =>
      statusOf(world, 'PUT', '/me/password', person.as, { currentPassword, password: NEW_PASSWORD });
    expect([await change(undefined), await change(PASSWORD)]).toEqual([422, 204]);
    expect(await world.ctx.db.prisma.token.count()).toBe(1);
    expect(await statusOf(world, 'GET', '/me', person.as)).toBe(200);
  });
});
