import { randomBytes } from 'node:crypto';
import { brotliCompressSync, deflateRawSync, deflateSync, gzipSync } from 'node:zlib';
import { Webhook } from 'standardwebhooks';
import { describe, expect } from 'vitest';
import { allAttempts, deliveriesOf } from '@/test/support/deliveries';
import { test } from '@/test/support/world';

/** One attempt at a new endpoint: as the API shows it, and all that its row holds. */
async function attemptAt(world, fields) {
  const endpoint = await world.endpoint(fields);
  await world.publish('order.created');
  await world.settle();
  const [{ id }] = await deliveriesOf(world, endpoint);
  const [shown] = (await world.succeed('GET', `/app/${endpoint.appId}/delivery/${id}`)).attempts;
  const [row] = await allAttempts(world, endpoint);
  return { shown, stored: JSON.stringify(row) + Buffer.from(row.responseHead), request: endpoint.requests[0] };
}

const TEXT = 'Geçersiz sipariş';
const LATIN_5 = Buffer.from('Ge\xe7ersiz sipari\xfe', 'latin1');

test('a response is shown as its text, or as a label that says what it is', async ({ world }) => {
  const turkish = { 'content-type': 'text/plain; charset="ISO-8859-9"' };
  const cases = [
    [turkish, LATIN_5, TEXT],
    [{ 'content-type': 'text/plain;charset=utf-16' }, Buffer.from(`\ufeff${TEXT}`, 'utf16le'), TEXT],
    [{ 'content-type': 'text/plain; charset=utf8mb4' }, TEXT, TEXT],
    [{ ...turkish, 'content-encoding': 'gzip' }, gzipSync(LATIN_5), TEXT],
    [{ 'content-encoding': 'Deflate' }, deflateSync(TEXT), TEXT],
    [{ 'content-encoding': 'deflate' }, deflateRawSync(TEXT), TEXT],
    [{ 'content-encoding': 'deflate' }, TEXT, TEXT],
    [{ 'content-type': "text/html; charset='iso-8859-9'" }, LATIN_5, TEXT],
    [{ 'content-encoding': 'br' }, brotliCompressSync(TEXT), TEXT],
    [{ 'content-encoding': 'gzip' }, TEXT, TEXT],
    [{ 'content-encoding': 'zstd' }, Buffer.from('28b52ffd0400', 'hex'), '[Binary data: 6 bytes, zstd]'],
    [{ 'content-type': 'image/png' }, Buffer.alloc(2000), '[Binary data: over 1024 bytes, image/png]'],
  ];
  for (const [headers, body, expected] of cases) {
    const { shown } = await attemptAt(world, { answers: { status: 400, headers, body } });
    expect.soft(shown.responseBody, JSON.stringify(headers)).toBe(expected);
  }
});

test('a hook’s answer is read by its charset and its encoding, past a byte-order mark', async ({ world }) => {
  const endpoint = await world.endpoint();
  const hook = `/app/${endpoint.appId}/hook/check`;
  await world.succeed('PUT', hook, { endpointId: endpoint.id, kind: 'gate', failMode: 'open' });
  const json = `{"decision":"deny","reason":"${TEXT}"}`;
  for (const [headers, body] of [
    [{ 'content-type': 'application/json; charset=windows-1254' }, Buffer.from(json.replace('ş', '\xfe'), 'latin1')],
    [{ 'content-encoding': 'gzip' }, gzipSync(`\ufeff${json}`)],
  ]) {
    endpoint.answerWith({ status: 200, headers, body });
    expect(await world.succeed('POST', `${hook}/call`, { payload: {} })).toMatchObject({
      decision: 'deny',
      reason: TEXT,
    });
  }
});

test('an action whose kept-alive socket is reset is not sent again', async ({ world }) => {
  const endpoint = await world.endpoint({ answers: [{ status: 200, body: {} }, 'reset', { status: 200, body: {} }] });
  const hook = `/app/${endpoint.appId}/hook/charge`;
  await world.succeed('PUT', hook, { endpointId: endpoint.id, kind: 'action', failMode: 'closed' });
  await world.succeed('POST', `${hook}/call`, { payload: {} });
  expect(await world.succeed('POST', `${hook}/call`, { payload: {} })).toMatchObject({ source: 'failMode' });
  expect(endpoint.requests).toHaveLength(2);
});

test('a request has an accept header, and custom names as they were spelt, once each', async ({ world }) => {
  const headers = { 'X-Branch-Code': '34', 'User-Agent': 'Mudita', AUTHORIZATION: 'Bearer mine' };
  const extraSignature = { header: 'X-Pos-Sig', secret: 's', signed: '{body}', value: '{signature}', encoding: 'hex' };
  const { request } = await attemptAt(world, { headers, extraSignature });
  const names = request.response.req.rawHeaders.filter((_, index) => index % 2 === 0);
  expect(names).toEqual(expect.arrayContaining([...Object.keys(headers), 'X-Pos-Sig']));
  expect(new Set(names.map((name) => name.toLowerCase())).size).toBe(names.length);
  expect(request.headers).toMatchObject({ accept: '*/*', 'user-agent': 'Mudita' });
});

test('of 12 KB of response headers, 1 KB is stored, with those that matter', async ({ world }) => {
  const noise = Object.fromEntries(Array.from({ length: 60 }, (_, index) => [`x-${index}`, 'é'.repeat(200)]));
  const matter = { location: '/hook/', 'retry-after': '30', 'content-type': 'text/plain' };
  const { shown } = await attemptAt(world, { answers: { status: 301, headers: { ...noise, ...matter } } });
  expect(Buffer.byteLength(JSON.stringify(shown.responseHeaders))).toBeLessThanOrEqual(1024);
  expect(shown.responseHeaders).toMatchObject({ ...matter, 'teslim-omitted-headers': expect.stringMatching(/^5\d$/) });
});

test.for([65, 75])('a secret of %i bytes signs', async (size, { world }) => {
  const secret = `whsec_${randomBytes(size).toString('base64')}`;
  const { request } = await attemptAt(world, { secret });
  expect(new Webhook(secret).verify(request.body, request.headers)).toMatchObject({ type: 'order.created' });
});

test('a header that cannot be a secret masks nothing in an ordinary answer', async ({ world }) => {
  const headers = {
    Accept: 'application/json, text/plain;q=0.9',
    'X-Format': 'application/json',
    'X-Live': 'true',
    'X-Env': 'production',
  };
  const body = '{"retry":true,"error":"no production date"}';
  const answers = { status: 400, headers: { 'content-type': 'application/json' }, body };
  const { shown } = await attemptAt(world, { headers, answers });
  expect(shown).toMatchObject({ responseBody: body, responseHeaders: answers.headers });
});

describe('no custom header’s value is stored', () => {
  const headers = {
    'X-Shop-Pass': 'gizli/"2024" é',
    'X-Branch': 'Bearer gizli-token',
    'User-Agent': 'Pos gizli',
    'Content-Type': 'application/json; gizli=1',
  };

  test('with the request, whatever its name', async ({ world }) => {
    const { shown, stored, request } = await attemptAt(world, { headers });
    expect(request.headers['x-branch']).toBe('Bearer gizli-token');
    expect(stored).not.toContain('gizli');
    expect(shown.requestHeaders).toMatchObject({ 'x-shop-pass': '***', 'user-agent': '***', 'teslim-attempt': '1' });
  });

  test('where the receiver quotes it', async ({ world }) => {
    const pass = headers['X-Shop-Pass'];
    const cases = [
      [{ headers: { 'x-seen': 'Bearer gizli-token', 'set-cookie': ['a=gizli', 'b=gizli'] }, body: 'no' }, 'no'],
      [{ headers: { location: `/in?pass=${encodeURIComponent(pass)}` }, body: `Wrong: ${pass}` }, 'Wrong: ***'],
      [{ headers: { 'content-type': headers['Content-Type'] }, body: { pass } }, '{"pass":"***"}'],
      [{ headers: { 'content-encoding': 'gzip' }, body: gzipSync('gizli-token expired') }, '*** expired'],
      [{ body: `${'.'.repeat(1016)}gizli-token` }, `${'.'.repeat(1016)}***`],
    ];
    for (const [answer, body] of cases) {
      const { shown, stored } = await attemptAt(world, { headers, answers: { status: 401, ...answer } });
      expect.soft(stored).not.toContain('gizli');
      expect.soft(shown.responseBody).toBe(body);
    }
  });

  test('nor the URL’s credentials, where the receiver quotes them', async ({ world }) => {
    const receiver = await world.endpoint({ answers: ({ headers }) => ({ status: 401, body: headers.authorization }) });
    const endpoint = await world.endpoint({ url: receiver.url.replace('//', '//bob:gizli@') });
    await world.publish('order.created');
    await world.settle();
    const [row] = await allAttempts(world, endpoint);
    expect(String(Buffer.from(row.responseHead))).toBe('***');
  });

  test.for([
    ['t={timestamp},v1={signature}', /^t=\d+,v1=\w{64}$/],
    ['sha256={signature}', /^sha256=\w{64}$/],
    ['key=gizli,sig={signature}', /^\*\*\*$/],
    ['gizli:{signature}', /^\*\*\*$/],
  ])('nor a secret in the template of an extra signature: %s', async ([value, expected], { world }) => {
    const extraSignature = { header: 'X-Sig', secret: 's', signed: '{body}', value, encoding: 'hex' };
    expect((await attemptAt(world, { extraSignature })).shown.requestHeaders['x-sig']).toMatch(expected);
  });
});
