import { once } from 'node:events';
import { describe, expect, test, vi } from 'vitest';
import { createLookup } from '@/lib/engine/send/lookup';
import type { Receiver } from '@/test/support/receiver';
import { testReceiver, testSender } from './fixture';

const socketCount = (receiver: Receiver) => new Set(receiver.requests.map(({ remotePort }) => remotePort)).size;
const failWith = (code: string) => () => Promise.reject(Object.assign(new Error(code), { code }));

describe('a kept-alive socket', () => {
  test('carries request after request, even past a response longer than the head', async () => {
    const receiver = await testReceiver({ answers: [200, { status: 500, body: 'x'.repeat(5000) }, 200] });
    const { post } = testSender();
    for (let count = 0; count < 4; count++) await post(receiver.url);
    expect(socketCount(receiver)).toBe(1);
  });

  test('that closes just as it is reused costs one resend on a new socket, and no blame', async () => {
    const receiver = await testReceiver({ answers: [200, 200, 'reset', 200] });
    const { post } = testSender();
    await Promise.all([post(receiver.url), post(receiver.url)]);
    expect((await post(receiver.url)).outcome).toEqual({ kind: 'answered', status: 200 });
    expect([receiver.requests.length, socketCount(receiver)]).toEqual([4, 3]);
  });

  test('earns one resend and no more, and a new socket earns none', async () => {
    const receiver = await testReceiver({ answers: [200, 'reset'] });
    const { post } = testSender();
    await post(receiver.url);
    expect((await post(receiver.url)).outcome).toEqual({ kind: 'unreachable', cause: 'reset' });
    expect(receiver.requests).toHaveLength(3);
    await post(receiver.url);
    expect(receiver.requests).toHaveLength(4);
  });

  test('that closes after the receiver has worked on the request earns no resend', async () => {
    const receiver = await testReceiver({ answers: [200, 'hang', 200] });
    const { clock, post } = testSender();
    await Promise.all([post(receiver.url), receiver.nextRequest()]);
    const exchange = post(receiver.url);
    const { response } = await receiver.nextRequest();
    clock.moveTo(5000);
    response.destroy();
    expect((await exchange).outcome).toEqual({ kind: 'unreachable', cause: 'reset' });
  });

  test('is not expected of a receiver that closes after each answer', async () => {
    const receiver = await testReceiver({ answers: { status: 200, headers: { connection: 'close' } } });
    const { post } = testSender();
    for (let count = 0; count < 3; count++) expect((await post(receiver.url)).outcome).toMatchObject({ status: 200 });
    expect([receiver.requests.length, socketCount(receiver)]).toEqual([3, 3]);
  });

  test('is closed, longest idle first, when too many origins have one', async () => {
    const receiver = await testReceiver();
    const { post } = testSender({ maxIdleSockets: 2 });
    const visit = (name: string) => post(receiver.url.replace('127.0.0.1', name));
    await visit('a.test');
    const closed = once((await receiver.nextRequest()).response.req.socket, 'close');
    for (const name of ['b.test', 'c.test', 'b.test', 'c.test']) await visit(name);
    await closed;
    expect(socketCount(receiver)).toBe(3);
  });
});

describe('a lookup', () => {
  test('that fails says which name', async () => {
    expect(await testSender({ lookup: failWith('ENOTFOUND') }).post('https://gone.test/')).toMatchObject({
      outcome: { kind: 'unreachable', cause: 'dns' },
      errorDetail: 'The name gone.test was not found (ENOTFOUND)',
    });
  });

  test('that hangs is asked once, holds up no other name, and ends at the deadline', async () => {
    const receiver = await testReceiver();
    const lookup = vi.fn(async (name: string) => (name === 'slow.test' ? new Promise<never>(() => {}) : ['127.0.0.1']));
    const { clock, post } = testSender({ lookup });
    const slow = Array.from({ length: 20 }, () => post('http://slow.test/'));
    expect((await post(receiver.url.replace('127.0.0.1', 'şube.test'))).outcome).toMatchObject({ status: 200 });
    expect(lookup.mock.calls.map(([name]) => name)).toEqual(['slow.test', 'xn--ube-rza.test']);
    clock.moveTo(10_000);
    for (const { outcome } of await Promise.all(slow)) expect(outcome).toMatchObject({ cause: 'timeout' });
  });

  test('in DNS takes IPv6 where there is no IPv4, and never hands a silent name to the system’s threads', async () => {
    const resolve6 = (async () => ['::1']) as never;
    expect(await createLookup({ resolve4: failWith('ENODATA'), resolve6 })('six.test')).toEqual(['::1']);
    await expect(createLookup({ resolve4: failWith('ETIMEOUT'), resolve6 })('slow.test')).rejects.toThrow('ETIMEOUT');
  });

  test('of a name in the hosts file leaves DNS alone', async () => {
    const lookup = createLookup({ resolve4: failWith('EREFUSED'), resolve6: failWith('EREFUSED') });
    expect(await lookup('localhost')).toContain('127.0.0.1');
  });
});

describe('the guard', () => {
  test.for([
    '127.0.0.1',
    '127.1',
    '2130706433',
    '0x7f.0.0.1',
    '0177.0.0.1',
    '127.0.0.1.',
    '①②⑦.0.0.1',
    '[::1]',
    '[0:0:0:0:0:0:0:1]',
    '[::ffff:127.0.0.1]',
    'receiver.test',
  ])('refuses loopback spelt %s', async (host) => {
    const receiver = await testReceiver();
    const { outcome } = await testSender({ allowNetworks: [] }).post(receiver.url.replace('127.0.0.1', host));
    expect(outcome).toEqual({ kind: 'unreachable', cause: 'blocked' });
    expect(receiver.requests).toEqual([]);
  });

  test('judges a name afresh for each connection, and keeps its address to itself', async () => {
    const receiver = await testReceiver({ answers: { status: 200, headers: { connection: 'close' } } });
    const answers = [['::1', '127.0.0.1'], ['::1']];
    const { post } = testSender({ allowNetworks: ['127.0.0.1/32'], lookup: async () => answers.shift() ?? [] });
    const url = receiver.url.replace('127.0.0.1', 'moving.test');
    expect((await post(url)).outcome).toMatchObject({ status: 200 });
    expect(await post(url)).toMatchObject({
      outcome: { cause: 'blocked' },
      errorDetail: 'moving.test has no public address',
    });
  });
});

test.for([
  ['bob:p%40ss', {}, `Basic ${btoa('bob:p@ss')}`],
  ['token', {}, `Basic ${btoa('token:')}`],
  ['bob:100%', {}, `Basic ${btoa('bob:100%')}`],
  ['bob:şifre', {}, `Basic ${Buffer.from('bob:şifre').toString('base64')}`],
  ['bob:pass', { authorization: 'Bearer mine' }, 'Bearer mine'],
] as const)('a URL with %s@ and the headers %j authorises', async ([credentials, headers, expected]) => {
  const receiver = await testReceiver();
  await testSender().post(`${receiver.url.replace('//', `//${credentials}@`)}?a=1#part`, {}, headers);
  expect(receiver.requests).toMatchObject([{ path: '/hook?a=1', headers: { authorization: expected } }]);
});
