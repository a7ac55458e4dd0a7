import { expect } from 'vitest';
import { spend } from '@/lib/access/rate-limit';
import { signInWithIdentity } from '@/lib/accounts/sign-in-with-identity';
import { NEWCOMERS, signUp } from '@/lib/accounts/sign-up';
import { FAILED_SIGN_INS_ANY_ACCOUNT, verifyPassword } from '@/lib/accounts/verify-password';
import { addPerson } from '@/test/support/people';
import { test } from '@/test/support/world';
import { ANONYMOUS, make, PASSWORD, statusOf, tokenOf } from './calls';

const times = (count: number, call) => Promise.all(Array.from({ length: count }, (_, n) => call(n)));
const addAccounts = (world, count: number) =>
  world.ctx.db.sql(
    `insert into teslim.account (id, email, created_at)
     select 'usr_' || n, n || '@filler.example', now() from generate_series(1, $1::int) n`,
    [count],
  );

test('an application has 200 tokens at most, also when they are asked for at once', async ({ world }) => {
  const app = await world.app();
  const { as } = await addPerson(world, 'developer', { app });
  const ask = (to = app, by = as) => world.api('POST', `/app/${to.id}/token`, { name: 'Deploy' }, by);
  const refused = (await times(205, () => ask())).filter(({ status }) => status !== 201);
  expect(refused.map(({ text }) => text)).toEqual(Array(5).fill(expect.stringContaining('The limit is 200 tokens')));
  expect((await ask(await world.app(), {})).status).toBe(201);
});

test('an application has 200 open invitations at most, and one can still be sent again', async ({ world }) => {
  const path = `/app/${(await world.app()).id}/invitation`;
  const invite = (n) => statusOf(world, 'POST', path, {}, { email: `${n}@example.com` });
  const statuses = await times(205, invite);
  expect(statuses.filter((status) => status !== 201)).toEqual(Array(5).fill(422));
  expect(await invite(statuses.indexOf(201))).toBe(201);
  await world.jump('7d');
  expect(await invite('later')).toBe(201);
});

test('an application has 500 members at most, and a refused invitation is not spent', async ({ world }) => {
  const app = await world.app();
  await addAccounts(world, 498);
  await world.ctx.db.sql('insert into teslim.member select $1, id, true, now() from teslim.account', [app.id]);
  const accepts = await times(5, async () => {
    const person = await addPerson(world, null);
    const { url } = await make(world, `/app/${app.id}/invitation`, { email: person.email });
    return () => statusOf(world, 'POST', '/auth/invitation/accept', person.as, { token: tokenOf(url) });
  });
  expect((await times(5, (n) => accepts[n]())).sort()).toEqual([204, 204, 422, 422, 422]);
  expect((await world.succeed('GET', `/app/${app.id}/invitation`)).data).toHaveLength(3);
});

test('an account has 100 sign-ins at most, and one more ends the oldest', async ({ world }) => {
  const { id, as } = await addPerson(world, null);
  await world.ctx.db.prisma.user.update({ where: { id }, data: { identity: 'issuer subject' } });
  await times(104, () => signInWithIdentity(world.ctx, { issuer: 'issuer', subject: 'subject' }));
  expect([await world.ctx.db.prisma.token.count(), await statusOf(world, 'GET', '/me', as)]).toEqual([100, 401]);
});

test('a client who is past its failed sign-ins opens no more rate windows', async ({ world }) => {
  await times(FAILED_SIGN_INS_ANY_ACCOUNT.count, () => spend(world.ctx, FAILED_SIGN_INS_ANY_ACCOUNT, 'here'));
  await times(10, (n) =>
    expect(verifyPassword(world.ctx, { email: `${n}@example.com`, password: '', address: 'here' })).rejects.toThrow(
      'The limit is 200',
    ),
  );
  expect(await world.ctx.db.prisma.rateWindow.count()).toBe(1);
});

const signUpFrom = (world, n) =>
  signUp(world.ctx, { email: `${n}@example.com`, password: PASSWORD, address: `client ${n}` }).then(
    () => 'made',
    ({ message }) => message.split('.')[0],
  );

test('strangers make 1000 accounts a day at most, from however many addresses and by whatever way', async ({
  world,
}) => {
  world.ctx.settings.signup = 'open';
  const app = await world.app({ environment: 'sandbox' });
  const developer = await addPerson(world, 'developer', { app });
  expect(await signUpFrom(world, 'first')).toBe('made');
  await world.ctx.db.sql(
    'update teslim.rate_window set count = 999 where ends_at = (select max(ends_at) from teslim.rate_window)',
  );
  const full = 'The limit is 1000 new accounts in all a day';
  expect((await times(3, (n) => signUpFrom(world, n))).sort()).toEqual([full, full, 'made']);
  await expect(signInWithIdentity(world.ctx, { issuer: 'i', subject: 's', email: 's@example.com' })).rejects.toThrow(
    full,
  );

  const byInvitation = async (by) => {
    const { url } = await make(world, `/app/${app.id}/invitation`, { email: 'invited@example.com' }, by);
    return statusOf(world, 'POST', '/auth/invitation/sign-up', ANONYMOUS, { token: tokenOf(url), password: PASSWORD });
  };
  expect([await byInvitation(developer.as), await byInvitation({})]).toEqual([429, 204]);
  await world.jump('1d');
  expect(await signUpFrom(world, 'tomorrow')).toBe('made');
});

test('there are 10000 accounts with an unverified address at most', async ({ world }) => {
  world.ctx.settings.signup = 'open';
  await addAccounts(world, 9999);
  await world.ctx.db.sql('update teslim.account set verified = false');
  const full = 'The limit is 10000 accounts with an unverified address';
  expect((await times(3, (n) => signUpFrom(world, n))).sort()).toEqual([full, full, 'made']);
});

test.for(['new accounts', 'unverified accounts'])(
  'strangers who use up the %s block no invitation to a production application',
  async (limit, { world }) => {
    world.ctx.settings.signup = 'open';
    if (limit === 'new accounts') {
      await spend(world.ctx, NEWCOMERS, '');
      await world.ctx.db.sql('update teslim.rate_window set count = $1', [NEWCOMERS.count]);
    } else {
      await addAccounts(world, 10_000);
      await world.ctx.db.sql('update teslim.account set verified = false');
    }
    expect(await signUpFrom(world, 'stranger')).toContain('The limit is');
    const invite = async (environment, email) => {
      const app = await world.app({ environment });
      return make(world, `/app/${app.id}/invitation`, { email }, (await addPerson(world, 'developer', { app })).as);
    };
    const token = tokenOf((await invite('production', 'colleague@example.com')).url);
    expect(await statusOf(world, 'POST', '/auth/invitation/sign-up', ANONYMOUS, { token, password: PASSWORD })).toBe(
      204,
    );

    const identity = { issuer: 'i', subject: 's', email: 'other@example.com' };
    await invite('sandbox', identity.email);
    await expect(signInWithIdentity(world.ctx, identity)).rejects.toThrow('The limit is');
    await invite('production', identity.email);
    expect(await signInWithIdentity(world.ctx, identity)).toMatch(/^ses_/);
  },
);
