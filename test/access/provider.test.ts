import { describe, expect } from 'vitest';
import { findCaller } from '@/lib/access/find-caller';
import { signInWithLink, signInWithPassword } from '@/lib/accounts/sign-in';
import { connectIdentity, signInWithIdentity } from '@/lib/accounts/sign-in-with-identity';
import { addPerson } from '@/test/support/people';
import { test } from '@/test/support/world';
import { ANONYMOUS, make, PASSWORD, statusOf, tokenOf, withMail } from './calls';

const IDENTITY = { issuer: 'https://id.example.com', subject: 'ayse' };
const oidc = { issuer: IDENTITY.issuer, clientId: 'teslim', clientSecret: 'secret', name: 'Acme ID' };

/** As release 0.1 could leave one: connected, with a password and a sign-in of 30 days. */
async function connected(world, role = 'operator') {
  world.ctx.settings.oidc = oidc;
  const person = await addPerson(world, role, { password: PASSWORD });
  const identity = `${IDENTITY.issuer} ${IDENTITY.subject}`;
  await world.ctx.db.prisma.user.update({ where: { id: person.id }, data: { identity } });
  return person;
}

const byPassword = (world, { email }) => signInWithPassword(world.ctx, { email, password: PASSWORD, address: '' });
const reset = (world, { url }) =>
  statusOf(world, 'POST', '/auth/reset', ANONYMOUS, { token: tokenOf(url), password: PASSWORD });
const isIn = async (world, session) => (await findCaller(world.ctx, 'id', session)) !== null;

describe('an account that is connected to the provider', () => {
  test('has no password that works, and can be given none', async ({ world }) => {
    await withMail(world);
    const person = await connected(world);
    await expect(byPassword(world, person)).rejects.toMatchObject({ kind: 'unauthenticated' });
    expect([
      await statusOf(world, 'PUT', '/me/password', person.as, { currentPassword: PASSWORD, password: PASSWORD }),
      await statusOf(world, 'POST', `/user/${person.id}/reset-link`, {}),
      await statusOf(world, 'POST', '/admin/operator', {}, { email: person.email, password: PASSWORD }),
      await statusOf(world, 'POST', '/auth/reset/request', ANONYMOUS, { email: person.email }),
    ]).toEqual([409, 409, 409, 204]);
    expect(await world.ctx.db.prisma.link.count()).toBe(0);
  });

  test('is signed out after 12 hours, however it got in, and cannot renew that by itself', async ({ world }) => {
    const person = await connected(world);
    const { url } = await make(world, '/admin/sign-in-link', { email: person.email });
    const sessions = [await signInWithIdentity(world.ctx, IDENTITY), await signInWithLink(world.ctx, tokenOf(url))];
    const standing = async () => [
      (await statusOf(world, 'GET', '/me', person.as)) === 200,
      ...(await Promise.all(sessions.map((session) => isIn(world, session)))),
    ];
    const { token } = await make(world, '/key', { name: 'Mine' }, person.as);
    await world.jump('719m');
    expect(await standing()).toEqual([true, true, true]);
    await world.jump('1m');
    expect(await standing()).toEqual([false, false, false]);
    expect(await statusOf(world, 'POST', '/admin/sign-in-link', { token }, { email: person.email })).toBe(403);
  });

  test('loses its password, its sign-ins and its links as it is connected', async ({ world }) => {
    const person = await addPerson(world, null, { password: PASSWORD });
    const link = await make(world, `/user/${person.id}/reset-link`);
    const session = await connectIdentity(world.ctx, person.id, IDENTITY);
    expect([await statusOf(world, 'GET', '/me', person.as), await reset(world, link)]).toEqual([401, 404]);
    await expect(byPassword(world, person)).rejects.toMatchObject({ kind: 'unauthenticated' });
    expect(await isIn(world, session)).toBe(true);
  });

  test('can move to a new provider, but not to another identity at the same one', async ({ world }) => {
    const person = await connected(world);
    await expect(connectIdentity(world.ctx, person.id, { ...IDENTITY, subject: 'private' })).rejects.toThrow(
      'another identity',
    );
    const next = { issuer: 'https://next.example.com', subject: 'ayse' };
    world.ctx.settings.oidc = { ...oidc, issuer: next.issuer };
    expect((await world.api('GET', '/me/account', undefined, person.as)).body.formerProvider).toBe(true);
    await connectIdentity(world.ctx, person.id, next);
    expect(await findCaller(world.ctx, 'id', await signInWithIdentity(world.ctx, next))).toMatchObject({
      id: person.id,
    });
  });

  test("gets a password again only by an operator's link, once there is no provider", async ({ world }) => {
    const person = await connected(world);
    world.ctx.settings.oidc = undefined;
    await expect(byPassword(world, person)).rejects.toMatchObject({ kind: 'unauthenticated' });
    const link = await make(world, `/user/${person.id}/reset-link`);
    world.ctx.settings.oidc = oidc;
    expect(await reset(world, link)).toBe(409);
    world.ctx.settings.oidc = undefined;
    expect(await reset(world, link)).toBe(204);
    expect(await isIn(world, await byPassword(world, person))).toBe(true);
  });

  test('is made an operator only if the provider vouches for its address, and stays connected', async ({ world }) => {
    const { id, email } = await connected(world, null);
    const promote = () => statusOf(world, 'POST', '/admin/operator', {}, { email });
    await signInWithIdentity(world.ctx, { ...IDENTITY, email: 'other@example.com', emailVerified: true });
    expect(await promote()).toBe(409);
    await signInWithIdentity(world.ctx, { ...IDENTITY, email, emailVerified: true });
    expect(await promote()).toBe(200);
    const session = await signInWithIdentity(world.ctx, IDENTITY);
    expect(await findCaller(world.ctx, 'id', session)).toMatchObject({ id, operator: true });
  });
});
