import { describe, expect } from 'vitest';
import { findCaller } from '@/lib/access/find-caller';
import { signInWithLink } from '@/lib/accounts/sign-in';
import { OPERATOR_KEY } from '@/test/support/context';
import { addPerson, followLink } from '@/test/support/people';
import { test } from '@/test/support/world';
import { ANONYMOUS, make, statusOf, tokenOf } from './calls';

/** Whether each key, token or link still lets anyone in. */
const work = (world, ...made) =>
  Promise.all(
    made.map(async ({ token, url }) => {
      const asked = token
        ? statusOf(world, 'GET', '/me', { token })
        : statusOf(world, 'POST', '/auth/link', ANONYMOUS, { token: tokenOf(url) });
      return (await asked) === 200;
    }),
  );

const makeKey = (world, by?, fields = {}) => make(world, '/key', { name: 'Backend', ...fields }, by);
const makeToken = (world, app, by?) => make(world, `/app/${app.id}/token`, { name: 'Deploy' }, by);
const holding = ({ token }) => ({ token });

async function join(world, app, person) {
  const { url } = await make(world, `/app/${app.id}/invitation`, { email: person.email });
  await make(world, '/auth/invitation/accept', { token: tokenOf(url) }, person.as);
}

describe('what a member made', () => {
  const LOSSES = {
    removed: (app, id, keep) => ['DELETE', `/app/${app.id}/member/${id}?keep=${keep}`, undefined],
    'made read-only': (app, id, keep) => ['PATCH', `/app/${app.id}/member/${id}`, { role: 'read-only', keep }],
    deleted: (_, id, keep) => ['DELETE', `/user/${id}?keep=${keep}`, undefined],
  };

  test.for(Object.keys(LOSSES))('ends when they are %s', async (loss, { world }) => {
    const app = await world.app();
    const [leaver, stayer] = [
      await addPerson(world, 'developer', { app }),
      await addPerson(world, 'developer', { app }),
    ];
    const made = [await makeToken(world, app, leaver.as), await makeToken(world, app, stayer.as)];
    await world.succeed(...LOSSES[loss](app, leaver.id, []));
    expect(await work(world, ...made)).toEqual([false, true]);
  });

  test.for(Object.keys(LOSSES))('can be kept when they are %s, but only what is theirs', async (loss, { world }) => {
    const app = await world.app();
    const leaver = await addPerson(world, 'developer', { app });
    const made = [
      await makeToken(world, app, leaver.as),
      await make(world, `/app/${app.id}/invitation`, { email: 'new@example.com' }, leaver.as),
      await makeToken(world, app, leaver.as),
    ];
    const others = await makeToken(world, app);
    const refused = await world.api(...LOSSES[loss](app, leaver.id, [made[0].id, others.id]));
    expect(refused.body.detail).toMatchObject([
      { loc: [loss === 'made read-only' ? 'body' : 'query', 'keep'], msg: expect.stringContaining(others.id) },
    ]);
    expect(await work(world, ...made)).toEqual([true, true, true]);

    await world.succeed(...LOSSES[loss](app, leaver.id, [made[0].id, made[1].id]));
    expect(await work(world, ...made)).toEqual([true, true, false]);
  });

  test('is listed first, stays in their other applications, and once kept ends with its keeper', async ({ world }) => {
    const [app, other] = [await world.app(), await world.app()];
    const [leaver, keeper] = [
      await addPerson(world, 'developer', { app }),
      await addPerson(world, 'developer', { app }),
    ];
    await join(world, other, leaver);
    const [here, there] = [await makeToken(world, app, leaver.as), await makeToken(world, other, leaver.as)];
    await work(world, here);
    const path = `/app/${app.id}/member/${leaver.id}`;
    expect((await world.api('GET', `${path}/made`, undefined, keeper.as)).body.data).toMatchObject([
      { id: here.id, kind: 'key', lastUsedAt: new Date(world.clock.now()).toISOString() },
    ]);

    expect(await statusOf(world, 'DELETE', `${path}?keep=${there.id}`, keeper.as)).toBe(422);
    expect(await statusOf(world, 'DELETE', `${path}?keep=${here.id}`, keeper.as)).toBe(204);
    await world.succeed('DELETE', `/app/${app.id}/member/${keeper.id}`);
    expect(await work(world, here, there)).toEqual([false, true]);
  });

  test('can all be kept, and two of one name are told apart', async ({ world }) => {
    const app = await world.app();
    const leaver = await addPerson(world, 'developer', { app });
    const tokens = await Promise.all(Array.from({ length: 200 }, () => makeToken(world, app, leaver.as)));
    const path = `/app/${app.id}/member/${leaver.id}`;
    const { data } = await world.succeed('GET', `${path}/made?limit=250`);
    expect(data.map(({ hint }) => hint).sort()).toEqual(tokens.map(({ token }) => token.slice(-4)).sort());
    await world.succeed('DELETE', `${path}?keep=${tokens.map(({ id }) => id)}`);
    expect((await world.succeed('GET', `/app/${app.id}/token?limit=250`)).data).toHaveLength(200);
  });

  test('does not slip through while they are being removed', async ({ world }) => {
    const app = await world.app();
    for (let round = 0; round < 5; round++) {
      const leaver = await addPerson(world, 'developer', { app });
      const ask = () => statusOf(world, 'POST', `/app/${app.id}/token`, leaver.as, { name: 'Late' });
      const remove = () => statusOf(world, 'DELETE', `/app/${app.id}/member/${leaver.id}`, {});
      const statuses = await Promise.all([ask, ask, ask, remove, ask, ask, ask, ask].map((call) => call()));
      expect([201, 204, 403, 404]).toEqual(expect.arrayContaining(statuses));
    }
    expect((await world.succeed('GET', `/app/${app.id}/token`)).data).toEqual([]);
  });
});

describe('what an operator made', () => {
  test('ends with the role, all the way down, but for what they can still make as a developer', async ({ world }) => {
    const [own, other] = [await world.app(), await world.app()];
    const [leaver, someone] = [await addPerson(world, 'operator'), await addPerson(world, null)];
    await join(world, own, leaver);
    const key = await makeKey(world, leaver.as);
    const keyOfKey = await makeKey(world, holding(key));
    const portal = await make(world, `/auth/app-portal-access/${own.id}`, {}, leaver.as);
    const signInLink = () => make(world, '/admin/sign-in-link', { email: someone.email }, leaver.as);
    const ending = [
      key,
      keyOfKey,
      portal,
      { url: portal.url },
      await makeToken(world, own, holding(keyOfKey)),
      await makeToken(world, other, leaver.as),
      await make(world, '/invitation', { email: 'new@example.com' }, holding(key)),
      await make(world, `/user/${someone.id}/reset-link`, undefined, leaver.as),
      await signInLink(),
    ];
    const session = await signInWithLink(world.ctx, tokenOf((await signInLink()).url));
    const staying = await makeToken(world, own, leaver.as);
    await world.succeed('DELETE', `/app/${own.id}/member/${leaver.id}`);
    await join(world, own, leaver);
    expect(await work(world, ...ending)).not.toContain(false);

    await make(world, `/user/${leaver.id}/demote`);
    expect(await work(world, ...ending)).not.toContain(true);
    expect(await findCaller(world.ctx, 'id', session)).toBeNull();
    expect(await work(world, staying)).toEqual([true]);
  });

  test('is listed page by page, and cannot be kept by a key that ends with them', async ({ world }) => {
    const leaver = await addPerson(world, 'operator');
    const key = await makeKey(world, leaver.as);
    const invitation = await make(world, '/invitation', { email: 'new@example.com' }, leaver.as);
    const token = await makeToken(world, await world.app(), holding(key));
    const path = `/user/${leaver.id}/made?losing=operator&limit=2`;
    const first = await world.succeed('GET', path);
    const second = await world.succeed('GET', `${path}&iterator=${first.iterator}`);
    expect([...first.data, ...second.data].map(({ id }) => id)).toEqual([key.id, token.id, invitation.id]);

    const demote = (by, keep) => statusOf(world, 'POST', `/user/${leaver.id}/demote`, by, { keep });
    expect([await demote(holding(key), [token.id]), await demote({}, [key.id])]).toEqual([422, 204]);
    expect(await work(world, key, token, invitation)).toEqual([true, true, false]);
  });
});

describe('what a key made', () => {
  const inHours = (world, hours) => new Date(world.clock.now() + hours * 3_600_000).toISOString();

  test('expires no later than the key', async ({ world }) => {
    const app = await world.app();
    const by = holding(await makeKey(world, {}, { expiresAt: inHours(world, 2) }));
    const keys = [
      await makeKey(world, by),
      await makeKey(world, by, { expiresAt: inHours(world, 3) }),
      await makeKey(world, by, { expiresAt: inHours(world, 1) }),
      await makeToken(world, app, by),
    ];
    expect(keys.map(({ expiresAt }) => expiresAt)).toEqual([2, 2, 1, 2].map((hours) => inHours(world, hours)));
    const portal = await make(world, `/auth/app-portal-access/${app.id}`, {}, by);
    await world.jump('2h');
    expect(await work(world, ...keys, portal, { url: portal.url })).not.toContain(true);
  });

  test('is never a way into an account, nor anything kept that lasts longer, if the key expires', async ({ world }) => {
    const app = await world.app();
    const operator = await addPerson(world, 'operator');
    const lasting = await makeKey(world, operator.as);
    const by = holding(await makeKey(world, {}, { expiresAt: inHours(world, 1) }));
    const email = 'new@example.com';
    for (const [path, body] of [
      ['/admin/operator', { email }],
      ['/admin/sign-in-link', {}],
      [`/user/${operator.id}/reset-link`],
      ['/invitation', { email }],
      [`/app/${app.id}/invitation`, { email }],
    ]) {
      expect.soft(await statusOf(world, 'POST', path, by, body), path).toBe(403);
    }
    expect(await statusOf(world, 'DELETE', `/user/${operator.id}?keep=${lasting.id}`, by)).toBe(422);
  });

  test('ends when the key is revoked, a sign-in by its link included', async ({ world }) => {
    await addPerson(world, 'operator');
    const key = await makeKey(world);
    const below = await makeKey(world, holding(await makeKey(world, holding(key))));
    const { url } = await make(world, '/admin/sign-in-link', {}, holding(key));
    const session = await signInWithLink(world.ctx, tokenOf(url));
    await world.succeed('DELETE', `/key/${key.id}`);
    expect(await work(world, below)).toEqual([false]);
    expect(await findCaller(world.ctx, 'id', session)).toBeNull();
  });

  test("can replace the key, and then ends with that key's maker", async ({ world }) => {
    const operator = await addPerson(world, 'operator');
    const old = await makeKey(world, operator.as);
    const [next, dropped] = [await makeKey(world, holding(old)), await makeKey(world, holding(old))];
    expect(await statusOf(world, 'POST', `/key/${old.id}/keep`, holding(next), { keep: [next.id] })).toBe(422);
    expect(await statusOf(world, 'DELETE', `/key/${old.id}?keep=${next.id}`, holding(next))).toBe(204);
    expect(await work(world, old, next, dropped)).toEqual([false, true, false]);
    await make(world, `/user/${operator.id}/demote`);
    expect(await work(world, next)).toEqual([false]);
  });

  test('stops when TESLIM_API_KEY changes, until it is kept or the setting is put back', async ({ world }) => {
    const app = await world.app();
    const [kept, left] = [await makeKey(world), await makeKey(world)];
    const portal = await make(world, `/auth/app-portal-access/${app.id}`, {}, holding(left));
    const made = [kept, await makeToken(world, app, holding(kept)), left, { url: portal.url }];
    const next = { token: (world.ctx.settings.apiKey = 'the-next-key-of-enough-characters') };
    expect(await work(world, ...made)).toEqual([false, false, false, false]);

    await make(world, '/key/settings/keep', { keep: [kept.id] }, next);
    expect(await work(world, ...made)).toEqual([true, true, false, false]);
    const { data } = (await world.api('GET', '/key', undefined, next)).body;
    expect(data).toMatchObject([{ id: left.id, stopped: true }, { stopped: false }]);
    world.ctx.settings.apiKey = OPERATOR_KEY;
    expect(await work(world, left)).toEqual([true]);
  });

  test('is not what the command made, whose own key differs at each run', async ({ world }) => {
    const key = await makeKey(world, { token: (world.ctx.settings.apiKey = 'tsl_local_one') });
    world.ctx.settings.apiKey = 'tsl_local_two';
    expect([key.createdBy, await work(world, key)]).toEqual(['teslim command', [true]]);
  });
});

describe('what is made in a sign-in that a link began', () => {
  const signIn = async (world, { email }, by?) =>
    (await followLink(world, await make(world, '/admin/sign-in-link', { email }, by))).as;

  test.for(['user', 'keeper'])('ends with its %s after it was kept from the key', async (leaving, { world }) => {
    const app = await world.app();
    const [user, keeper] = [await addPerson(world, 'developer', { app }), await addPerson(world, 'operator')];
    const old = await makeKey(world, keeper.as);
    const token = await makeToken(world, app, await signIn(world, user, holding(old)));
    const next = await makeKey(world, holding(old));
    expect(await statusOf(world, 'DELETE', `/key/${old.id}?keep=${next.id},${token.id}`, holding(next))).toBe(204);
    expect(await work(world, token)).toEqual([true]);
    await world.succeed('DELETE', leaving === 'user' ? `/app/${app.id}/member/${user.id}` : `/user/${keeper.id}`);
    expect(await work(world, token)).toEqual([false]);
  });

  test.for(['demoted', 'deleted'])('ends when any operator on the way there is %s', async (loss, { world }) => {
    const [first, second, third] = await Promise.all([1, 2, 3].map(() => addPerson(world, 'operator')));
    const asThird = await signIn(world, third, await signIn(world, second, first.as));
    const [key, kept] = [await makeKey(world, asThird), await makeKey(world, asThird)];
    const made = [key, await makeKey(world, holding(key)), kept, await makeKey(world, third.as)];
    const { data } = await world.succeed('GET', `/user/${first.id}/made?losing=operator`);
    expect(data.map(({ kind }) => kind)).toEqual(['key', 'key', 'key', 'session', 'session']);

    const shutOut = (by) =>
      loss === 'demoted'
        ? statusOf(world, 'POST', `/user/${first.id}/demote`, by, { keep: [kept.id] })
        : statusOf(world, 'DELETE', `/user/${first.id}?keep=${kept.id}`, by);
    expect([await shutOut(asThird), await shutOut({})]).toEqual([422, 204]);
    expect(await work(world, ...made)).toEqual([false, false, true, true]);
    expect(await statusOf(world, 'GET', '/me', asThird)).toBe(401);
    await world.succeed('DELETE', `/user/${third.id}`);
    expect(await work(world, kept)).toEqual([false]);
  });

  test('stops with TESLIM_API_KEY, and only another sign-in can keep it', async ({ world }) => {
    const operator = await addPerson(world, 'operator');
    const byLink = await signIn(world, operator);
    const [kept, left] = [await makeKey(world, byLink), await makeKey(world, byLink)];
    const keep = (by) => statusOf(world, 'POST', '/key/settings/keep', by, { keep: [kept.id] });
    expect([await keep(byLink), await keep(operator.as)]).toEqual([422, 204]);
    world.ctx.settings.apiKey = 'the-next-key-of-enough-characters';
    expect(await work(world, kept, left)).toEqual([true, false]);
  });
});
