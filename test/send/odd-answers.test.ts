import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { checkUrl } from '@/lib/engine/send/check-url';
import { blameReceiver } from '@/lib/engine/send/failure';
import { diagnose } from '@/policy/diagnosis';
import { rawServer, testReceiver, testSender } from './fixture';

const CONTINUE = 'HTTP/1.1 100 Continue\r\n\r\n';
// The body reads like an interim answer, and must come through as it is.
const FINAL = `HTTP/1.1 200 OK\r\ncontent-length: ${CONTINUE.length}\r\n\r\n${CONTINUE}`;
const SUCCESS = { outcome: { status: 200 }, responseHead: Buffer.from(CONTINUE) };

describe('interim answers', () => {
  test.for([
    ['an unasked 100', CONTINUE],
    ['a 100 with headers', 'HTTP/1.1 100 Continue\r\nServer: IIS\r\nContent-Length: 0\r\n\r\n'],
    ['a 100 of HTTP/1.0', 'HTTP/1.0 100 Continue\r\n\r\n'],
    ['a 100 that says close', 'HTTP/1.1 100 Continue\r\nConnection: close\r\n\r\n'],
    ['a 103 that says close, with bare line feeds', 'HTTP/1.1 103\nConnection: close\n\n'],
    ['several', `HTTP/1.1 102 Processing\r\n\r\n${CONTINUE}HTTP/1.1 103 Early Hints\r\nlink: </a>\r\n\r\n${CONTINUE}`],
  ])('are passed over, on a reused socket too: %s', async ([, interim]) => {
    const server = await rawServer(interim + FINAL);
    const { post } = testSender();
    for (let count = 0; count < 3; count++) expect(await post(`http://${server.host}/`)).toMatchObject(SUCCESS);
    expect((await server.socket).bytesWritten).toBe(3 * (interim + FINAL).length);
  });

  test('are passed over when they come a byte at a time', async () => {
    const server = await rawServer();
    const exchange = testSender().post(`http://${server.host}/`);
    const socket = (await server.socket).setNoDelay();
    await once(socket, 'data');
    for (const byte of CONTINUE + CONTINUE + FINAL) await nextTurn(socket.write(byte));
    expect(await exchange).toMatchObject(SUCCESS);
  });

  test('show that the request arrived, so a close after one earns no resend', async () => {
    const receiver = await testReceiver({ answers: [200, 'hang', 200] });
    const { post } = testSender();
    await Promise.all([post(receiver.url), receiver.nextRequest()]);
    const exchange = post(receiver.url);
    (await receiver.nextRequest()).response.socket.end('HTTP/1.1 102 Processing\r\n\r\n');
    expect([(await exchange).outcome.cause, receiver.requests.length]).toEqual(['reset', 2]);
  });
});

test.for([
  'Content-Length: 2\r\nTransfer-Encoding: chunked',
  'Transfer-Encoding: chunked\r\nContent-Length: 2',
  'Content-Length: 2\r\nContent-Length: 3',
])('an answer with %j is a protocol failure that names the header', async (headers) => {
  const server = await rawServer(`HTTP/1.1 200 OK\r\n${headers}\r\n\r\n2\r\nok\r\n0\r\n\r\n`);
  expect(await testSender().post(`http://${server.host}/`)).toMatchObject({
    outcome: { cause: 'protocol' },
    errorDetail: expect.stringContaining('Content-Length'),
  });
});

test.for([
  ['http:', true],
  ['http:', false],
  ['https:', true],
])('an unknown error is told in its own words, and is no reset (%s, connected: %s)', ([scheme, connected]) => {
  const error = Object.assign(new Error('Something new'), { code: 'ENEW' });
  expect(blameReceiver(error, new URL(`${scheme}//receiver.test`), connected)).toMatchObject({
    cause: 'protocol',
    message: 'The request failed: Something new (ENEW)',
  });
});

describe('over TLS', () => {
  const pem = (name) => readFileSync(new URL(`certificates/${name}.pem`, import.meta.url), 'utf8');

  async function postTo(options) {
    const server = createServer({ key: pem('key'), cert: pem('valid'), ...options }, (_request, response) => {
      response.writeContinue();
      response.end();
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    return testSender({ ca: pem('valid') }).post(`https://receiver.test:${(server.address() as AddressInfo).port}/`);
  }

  test('an unasked 100 is passed over', async () => {
    expect((await postTo({})).outcome).toEqual({ kind: 'answered', status: 200 });
  });

  test.for([
    ['TLSv1.3', 'client-certificate'],
    ['TLSv1.2', 'handshake-refused'],
  ])('a %s server that demands a client certificate is said to want one', async ([maxVersion, diagnosis]) => {
    const { outcome, errorDetail } = await postTo({ maxVersion, requestCert: true, ca: pem('valid') });
    expect([outcome.cause, errorDetail]).toEqual(['tls', expect.stringContaining('wants a client certificate')]);
    expect(diagnose({ result: 'tls', detail: errorDetail })).toBe(diagnosis);
  });
});

test.for([
  ['gzip', gzipSync],
  ['br', (bytes) => brotliCompressSync(bytes, { params: { 1: 2 } })],
])('a %s body that swells to 16 MB is read only as far as the cap', async ([encoding, compress]) => {
  const body = compress(Buffer.alloc(16e6, 'x'));
  const receiver = await testReceiver({ answers: { status: 500, headers: { 'content-encoding': encoding }, body } });
  const { responseHead, responseCut } = await testSender().post(receiver.url);
  expect([String(responseHead), responseCut]).toEqual(['x'.repeat(1024), true]);
});

describe('an @ in a URL', () => {
  const sandbox = { environment: 'sandbox', allowNetworks: ['127.0.0.0/8'] };

  test.for([
    'http://pos:2024#Gizli@host/hook',
    'http://pos:2024/Gizli@host/hook',
    'http://pos:2024?Gizli@host/hook',
    'http://pos:2024\\Gizli@host/hook',
    'https://pos:Giz/li@example.com/hook',
    'https://pos:/a/Gizli@example.com/hook',
    'https://pos:2024/@example.com/hook',
    'https://pos:Giz@li@example.com/hook',
    'https://pos:Giz@li/2024@example.com/hook',
    'https://pos.lale:2024/Gizli@example.com/hook',
    'https://Giz/li@example.com/hook',
    'https://pos:9/Ab/c+d==@host.example/hook',
    'https://dG9r/ZW4/x@host.example/hook',
    'https://pos:2024?a=b@host.example/hook',
    'https://pos.lale:2024/Gizli@host.example',
    'https://pos.lale:2024/Gizli@host.example:8443?x=1',
    'http://pos:2024/Giz/li@host.example/hook',
    'https://LALE\\pos:Gizli@example.com/hook',
  ])('that ends credentials with an unescaped mark is refused: %s', (url) => {
    expect(() => checkUrl(url, sandbox)).toThrow(/^(?!.*Giz).*Percent-encode/);
  });

  test.for([
    'https://example.com/@lale/hook',
    'https://example.com/bob@example.com/hook',
    'https://example.com:8443/a@b',
    'https://u:p@api.example/ali@lale.example/in',
    'https://api.example:8443/orders@v1.2/hook',
    'https://api.example:8443/ali@lale.example/hook',
    'https://api.example:7312/hook?to=ali@lale.example',
    'http://receiver:8080/hook@v2',
    'https://example.com?to=bob@example.com',
    'https://bob:p%40ss@example.com/in?to=bob@example.com',
    'http://receiver:8080/@lale/hook',
    'http://receiver:8080/users/bob@example.com/hook',
    'http://receiver:8080/hook?to=bob@example.com',
    'http://127.0.0.1:8080/bob@example.com/hook',
  ])('that belongs to the path or the query is kept: %s', (url) => {
    expect(checkUrl(url, sandbox).url).toBe(new URL(url).href);
  });
});
