import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Readable } from 'node:stream';
import { describe, expect, test } from 'vitest';
import { blameReceiver } from '@/lib/engine/send/failure';
import { rawServer, testReceiver, testSender } from './fixture';

function nextBodyChunk() {
  return new Promise<void>((resolve) => {
    subscribe('undici:request:bodyChunkReceived', function heard() {
      unsubscribe('undici:request:bodyChunkReceived', heard);
      resolve();
    });
  });
}

describe('an answer', () => {
  test('keeps bytes that are no text', async () => {
    const body = Buffer.from('6f6b00fffe', 'hex');
    const receiver = await testReceiver({ answers: { status: 200, body } });
    expect(await testSender().post(receiver.url)).toMatchObject({
      outcome: { kind: 'answered', status: 200 },
      responseHead: body,
      responseCut: false,
      errorDetail: null,
    });
    expect(receiver.requests).toHaveLength(1);
  });

  test.for([
    [1024, undefined, 1024, false],
    [1025, undefined, 1024, true],
    [500_000, undefined, 1024, true],
    [65_536, 65_536, 65_536, false],
    [65_537, 65_536, 65_536, true],
  ] as const)('of %i bytes under a cap of %s keeps %i', async ([size, maxBodyBytes, kept, cut]) => {
    const receiver = await testReceiver({ answers: { status: 502, body: 'x'.repeat(size) } });
    const exchange = await testSender().post(receiver.url, { maxBodyBytes });
    expect([exchange.outcome, exchange.responseHead?.length, exchange.responseCut]).toEqual([
      { kind: 'answered', status: 502 },
      kept,
      cut,
    ]);
  });

  test('that drips for ever is ended by the deadline, and its status decides', async () => {
    const receiver = await testReceiver({ answers: 'hang' });
    const { clock, post } = testSender();
    const exchange = post(receiver.url, { timeoutMs: 2000 });
    const { response } = await receiver.nextRequest();
    for (const instant of [500, 1000, 1500, 2000]) {
      response.write('.');
      await nextBodyChunk();
      clock.moveTo(instant);
    }
    expect(await exchange).toMatchObject({
      outcome: { kind: 'answered', status: 200 },
      durationMs: 2000,
      responseHead: Buffer.from('....'),
      responseCut: true,
    });
    await once(response, 'close');
  });

  test('that streams for ever is ended by the byte cap', async () => {
    const receiver = await testReceiver({ answers: 'hang' });
    const exchange = testSender().post(receiver.url);
    const { response } = await receiver.nextRequest();
    const closed = once(response, 'close');
    new Readable({
      read() {
        this.push(Buffer.alloc(16_384));
      },
    }).pipe(response);
    expect(await exchange).toMatchObject({ outcome: { status: 200 }, responseHead: Buffer.alloc(1024) });
    await closed;
  });

  test('that breaks off after its status still has that status', async () => {
    const server = await rawServer('HTTP/1.1 200 OK\r\ncontent-length: 10\r\n\r\nhalf');
    const exchange = testSender().post(`http://${server.host}/`);
    await nextBodyChunk();
    (await server.socket).destroy();
    expect(await exchange).toMatchObject({ outcome: { status: 200 }, responseCut: true });
  });

  test('that redirects is not followed, and shows the target', async () => {
    const receiver = await testReceiver({ answers: [{ status: 301, headers: { location: '/hook/' } }, 200] });
    const exchange = await testSender().post(receiver.url);
    expect(exchange).toMatchObject({ outcome: { status: 301 }, responseHeaders: { location: '/hook/' } });
    expect(receiver.requests).toHaveLength(1);
  });

  test('hands over Retry-After as it came, and joins a repeated header', async () => {
    const headers = { 'Retry-After': 'soon', via: ['a', 'b'] };
    const receiver = await testReceiver({ answers: { status: 429, headers } });
    const exchange = await testSender().post(receiver.url);
    expect(exchange).toMatchObject({ outcome: { status: 429, retryAfter: 'soon' }, responseHeaders: { via: 'a, b' } });
  });

  test('is the status that follows early hints', async () => {
    const server = await rawServer('HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 204 No Content\r\n\r\n');
    expect((await testSender().post(`http://${server.host}/`)).outcome).toEqual({ kind: 'answered', status: 204 });
  });

  test.for([
    ['another protocol', 'SSH-2.0-OpenSSH_9.2\r\n'],
    ['a status that is none', 'HTTP/1.1 099 What\r\n\r\n'],
    ['too many header bytes', `HTTP/1.1 200 OK\r\nx: ${'y'.repeat(20_000)}\r\n\r\n`],
  ])('with %s is a protocol failure', async ([, bytes]) => {
    const server = await rawServer(bytes);
    const { outcome } = await testSender().post(`http://${server.host}/`);
    expect(outcome).toEqual({ kind: 'unreachable', cause: 'protocol' });
  });
});

describe('no answer', () => {
  test('from a stopped receiver reads as a refused connection', async () => {
    const receiver = await testReceiver();
    await receiver.close();
    const { host } = new URL(receiver.url);
    expect(await testSender().post(receiver.url)).toMatchObject({
      outcome: { kind: 'unreachable', cause: 'refused' },
      errorDetail: `${host} refused the connection`,
      responseHead: null,
    });
  });

  test('from any of a host’s addresses still has a readable cause', async () => {
    const receiver = await testReceiver();
    await receiver.close();
    const { post } = testSender({ lookup: async () => ['127.0.0.1', '::ffff:127.0.0.1'] });
    const { errorDetail } = await post(receiver.url.replace('127.0.0.1', 'receiver.test'));
    expect(errorDetail).toMatch(/^receiver.test:\d+ refused the connection$/);
  });

  test('is a timeout at the deadline, and the socket is closed', async () => {
    const receiver = await testReceiver({ answers: 'hang' });
    const { clock, post } = testSender();
    const exchange = post(receiver.url);
    const { response } = await receiver.nextRequest();
    clock.moveTo(10_000);
    expect(await exchange).toMatchObject({ outcome: { cause: 'timeout' }, errorDetail: 'No answer within 10 s' });
    await once(response, 'close');
  });

  test('to a handshake ends at the same deadline', async () => {
    const server = await rawServer();
    const { clock, post } = testSender();
    const exchange = post(`https://${server.host}/`);
    const socket = await server.socket;
    const closed = new Promise((resolve) => socket.on('close', resolve));
    clock.moveTo(10_000);
    expect((await exchange).errorDetail).toBe(`No connection to ${server.host} within 10 s`);
    await closed;
  });
});

describe('a certificate', () => {
  const pem = (name: string) => readFileSync(new URL(`certificates/${name}.pem`, import.meta.url), 'utf8');

  test.for([
    ['valid', 'receiver.test', true, null],
    ['expired', 'receiver.test', true, 'The certificate has expired (CERT_HAS_EXPIRED)'],
    ['valid', 'other.test', true, 'The certificate is for another name (ERR_TLS_CERT_ALTNAME_INVALID)'],
    ['valid', 'receiver.test', false, 'The certificate is self-signed (DEPTH_ZERO_SELF_SIGNED_CERT)'],
  ] as const)('that is %s, at %s, trusted: %s', async ([name, host, trusted, errorDetail]) => {
    const receiver = await testReceiver({ tls: { key: pem('key'), cert: pem(name) } });
    const { post } = testSender({ ca: trusted ? pem(name) : undefined });
    expect(await post(receiver.url.replace('127.0.0.1', host))).toMatchObject({
      outcome: errorDetail ? { cause: 'tls' } : { status: 200 },
      errorDetail,
    });
  });

  test('cannot come from a port that speaks plain HTTP', async () => {
    const receiver = await testReceiver();
    const { errorDetail } = await testSender().post(receiver.url.replace('http', 'https'));
    expect(errorDetail).toContain('does not speak TLS');
  });
});

describe('a fault of our own', () => {
  test('is an abort: it rejects, for that signal’s requests only', async () => {
    const receiver = await testReceiver({ answers: 'hang' });
    const { post } = testSender();
    const stop = new AbortController();
    const aborted = post(receiver.url, { signal: stop.signal });
    await receiver.nextRequest();
    const other = post(receiver.url);
    stop.abort(new Error('stopping'));
    await expect(aborted).rejects.toThrow('stopping');
    await expect(post(receiver.url, { signal: stop.signal })).rejects.toThrow('stopping');
    (await receiver.nextRequest()).response.end();
    expect((await other).outcome).toMatchObject({ status: 200 });
  });

  test('is a header that undici will not send', async () => {
    const receiver = await testReceiver();
    await expect(testSender().post(receiver.url, {}, { 'x-note': 'a\nb' })).rejects.toThrow('invalid x-note header');
  });

  test.for([
    ['EMFILE', '127.0.0.1', undefined],
    ['EADDRNOTAVAIL', '127.0.0.1', undefined],
    ['EADDRNOTAVAIL', '::1', 'refused'],
    ['EHOSTUNREACH', '127.0.0.1', 'refused'],
  ])('or not: %s for %s is blamed as %s', ([code, address, cause]) => {
    const error = Object.assign(new Error(), { code, address, syscall: 'connect' });
    expect(blameReceiver(error, new URL('http://receiver.test'), false)?.cause).toBe(cause);
  });
});
