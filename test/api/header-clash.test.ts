import { expect } from 'vitest';
import { test } from '@/test/support/world';
import { expectInvalid, secretOf } from './requests';

const PLAIN = 'https://receiver.test/in';
const signature = (header) => ({
  extraSignature: { header, secret: 's', signed: '{body}', value: '{signature}', encoding: 'hex' },
});
const credentials = { url: 'https://bob:pass@receiver.test/in' };

const PAIRS = [
  [credentials, 'url', { headers: { AUTHORIZATION: 'Bearer a' } }, 'headers.AUTHORIZATION', /URL.*AUTHORIZATION/],
  [credentials, 'url', signature('authorization'), 'extraSignature.header', /URL.*extraSignature/],
  [
    signature('X-Sig'),
    'extraSignature.header',
    { headers: { 'x-sig': 'a' } },
    'headers.x-sig',
    /x-sig.*extraSignature/,
  ],
] as const;

test('two settings that would fill one header are refused on every route, at the new one', async ({ world }) => {
  const list = `/app/${(await world.app()).id}/endpoint`;
  for (const [one, oneAt, other, otherAt, both] of PAIRS) {
    const together = { url: PLAIN, ...one, ...other };
    expectInvalid(await world.api('POST', list, together), `body.${otherAt}`, both);
    expectInvalid(await world.api('PUT', `${list}/new`, together), `body.${otherAt}`, both);
    for (const [first, second, at] of [
      [one, other, otherAt],
      [other, one, oneAt],
    ]) {
      const path = `${list}/${(await world.succeed('POST', list, { url: PLAIN, ...first })).id}`;
      expectInvalid(await world.api('PATCH', path, second), `body.${at}`, both);
      expectInvalid(await world.api('PUT', path, together), `body.${at}`, both);
      for (const method of second.headers ? ['PUT', 'PATCH'] : [])
        expectInvalid(await world.api(method, `${path}/headers`, second), `body.${at}`, both);
      expect((await world.succeed('GET', `${path}/history`)).data).toHaveLength(1);
    }
  }
});

test('one edit may exchange the one setting for the other', async ({ world }) => {
  const { path } = await world.endpoint({ headers: { Authorization: 'Bearer a' } });
  await world.succeed('PATCH', path, { ...credentials, headers: { authorization: null } });
  await world.succeed('PATCH', path, { url: PLAIN, headers: { authorization: 'Bearer b' } });
});

test('an endpoint that was stored with such a pair can still be edited', async ({ world }) => {
  const { id, path } = await world.endpoint();
  await world.succeed('PATCH', path, { ...credentials, ...signature('X-Sig') });
  const { db, vault } = world.ctx;
  const { sealed } = await db.prisma.endpoint.findFirstOrThrow({ where: { id } });
  const headers = { Authorization: 'Bearer a', 'X-Sig': 'a' };
  await db.prisma.endpoint.updateMany({
    where: { id },
    data: { sealed: vault.seal({ ...vault.open(sealed), headers }) },
  });

  const { url } = await world.succeed('PATCH', path, { description: 'Till', paused: true });
  await world.succeed('PUT', path, { url, headers, ...signature('X-Sig') });
  await world.succeed('POST', `${path}/secret/rotate`);
  await world.succeed('PATCH', `${path}/headers`, { headers: { Authorization: 'Bearer b', 'X-Other': 'a' } });
  await world.succeed('PATCH', `${path}/headers`, { deleteHeaders: ['X-Sig'] });
  expect((await world.api('PATCH', `${path}/headers`, { headers })).status).toBe(422);
});

test('rotating to the current secret is refused in any spelling, but a repeat under its key is not', async ({
  world,
}) => {
  const { path } = await world.endpoint();
  const rotate = (key, headers = {}) => world.api('POST', `${path}/secret/rotate`, { key }, { headers });
  for (let sent = 0; sent < 2; sent++) expect((await rotate(secretOf(2), { 'idempotency-key': 'k' })).status).toBe(204);
  for (const key of [secretOf(2), ` ${secretOf(2).replace('whsec_', '').replace(/=+$/, '')}\n`])
    expectInvalid(await rotate(key), 'body.key', 'the current secret');
  expect((await world.succeed('GET', `${path}/history`)).data).toHaveLength(2);
});
