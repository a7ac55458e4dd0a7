import { createPrivateKey } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { diagnose } from '@/policy/diagnosis';
import { DAY_MS } from '@/policy/time';
import { addChat } from '@/test/alerts/fixture';
import { testReceiver } from '@/test/send/fixture';
import { need } from '@/test/support/needs';
import { runPurge, runRetention } from '@/worker/tasks/upkeep';
import { bankEndpoint, freePort, runPeer, test, tried } from './peers';

const diagnosisOf = ({ error, errorDetail }) => diagnose({ result: error, detail: errorDetail });

/** It has a real key's size, and takes no time to make. */
function rsaOfBytes(bytes: number) {
  const [n, p] = [bytes, bytes / 2].map((size) => Buffer.alloc(size, 0xff).toString('base64url'));
  const key = { kty: 'RSA', e: 'AQAB', n, d: n, p, q: p, dp: p, dq: p, qi: p };
  return createPrivateKey({ format: 'jwk', key }).export({ type: 'pkcs1', format: 'pem' });
}

test('a delivery, a test, a check and a hook all present the certificate with its chain', async ({ world, pki }) => {
  const bank = await bankEndpoint(world, pki);
  expect(diagnosisOf(await tried(world, bank))).toBe('certificate-untrusted');
  await world.succeed('PUT', `${bank.path}/tls`, { ca: pki.root.cert });
  expect(diagnosisOf(await tried(world, bank))).toBe('client-certificate');
  // The server knows only the root.
  await world.succeed('PUT', `${bank.path}/tls`, { ...pki.tls, certificate: pki.client.cert });
  expect(diagnosisOf(await tried(world, bank))).toBe('client-certificate-reset');
  expect(bank.seen).toEqual([]);

  const shown = await world.succeed('PUT', `${bank.path}/tls`, pki.tls);
  expect(shown).toMatchObject({
    certificate: { subject: 'CN=Şube İstemcisi', issuer: 'CN=Bank Issuing' },
    chain: [{ subject: 'CN=Bank Issuing' }],
    ca: [{ subject: 'CN=Bank Root' }],
  });
  expect(Math.round((Date.parse(shown.certificate.expiresAt) - world.clock.now()) / DAY_MS)).toBe(365);
  expect(await world.succeed('GET', `${bank.path}/tls`)).toEqual(shown);

  await world.publish('order.created');
  await world.settle();
  expect(await tried(world, bank)).toMatchObject({ statusCode: 200 });
  const hook = `/app/${bank.appId}/hook/approve`;
  await world.succeed('PUT', hook, { endpointId: bank.id, kind: 'gate', failMode: 'closed' });
  expect(await world.succeed('POST', `${hook}/call`, { payload: {} })).toMatchObject({ source: 'receiver' });
  expect(bank.seen).toHaveLength(3);
  expect((await world.succeed('POST', `${bank.path}/check`, {})).checks[0]).toMatchObject({ passed: true });
  expect(new Set(bank.seen.map(({ client, sni }) => `${client} ${sni}`))).toEqual(
    new Set(['Şube İstemcisi bank.test']),
  );

  await world.succeed('DELETE', `${bank.path}/tls`);
  expect(await world.succeed('GET', `${bank.path}/tls`)).toEqual({ certificate: null, chain: [], ca: [] });
  expect(diagnosisOf(await tried(world, bank))).toBe('certificate-untrusted');
});

test.for(['TLSv1.2', 'TLSv1.3'])(
  'endpoints at one host share no socket and no session across credentials, under %s',
  async (maxVersion, { world, pki }) => {
    const bank = await bankEndpoint(world, pki, { demands: false, maxVersion });
    const [without, distrusting] = [await world.endpoint({ url: bank.url }), await world.endpoint({ url: bank.url })];
    await world.succeed('PUT', `${bank.path}/tls`, pki.tls);
    await world.succeed('PUT', `${without.path}/tls`, { ca: pki.root.cert });
    for (const endpoint of [bank, without, bank, without]) await tried(world, endpoint);
    expect(bank.seen.map(({ client }) => client)).toEqual(['Şube İstemcisi', null, 'Şube İstemcisi', null]);
    expect(bank.seen.map(({ resumed }) => resumed)).toEqual([false, false, false, false]);
    const [a, b, c, d] = bank.requests.map(({ remotePort }) => remotePort);
    expect([a === b, a === c, b === d]).toEqual([false, true, true]);
    expect(diagnosisOf(await tried(world, distrusting))).toBe('certificate-untrusted');

    const other = pki.issue('Other', { by: pki.root });
    await world.succeed('PATCH', `${bank.path}/tls`, { certificate: other.cert, privateKey: other.key });
    await tried(world, bank);
    expect(bank.seen.at(-1)).toMatchObject({ client: 'Other', resumed: false });
  },
);

test('a private authority may be an intermediate, and never excuses another name', async ({ world, pki }) => {
  const bank = await bankEndpoint(world, {
    ...pki,
    server: pki.issue('b', { by: pki.issuing, names: 'DNS:bank.test' }),
  });
  await world.succeed('PUT', `${bank.path}/tls`, { ...pki.tls, ca: pki.issuing.cert });
  expect(await tried(world, bank)).toMatchObject({ statusCode: 200 });
  world.names.set('other.test', ['127.0.0.1']);
  await world.succeed('PATCH', bank.path, { url: bank.url.replace('bank', 'other') });
  expect(diagnosisOf(await tried(world, bank))).toBe('certificate-name');
});

test('a server’s alert about the certificate, and its expiry, each have a diagnosis', async ({ world, pki, skip }) => {
  const port = await freePort();
  const files = ['-cert', pki.server.certFile, '-key', pki.server.keyFile, '-CAfile', pki.root.certFile];
  const demand = ['-Verify', '2', '-verify_return_error', '-tls1_2', '-www'];
  await runPeer(need('openssl', skip), ['s_server', '-accept', `127.0.0.1:${port}`, ...files, ...demand], /^ACCEPT/);
  world.names.set('bank.test', ['127.0.0.1']);
  const endpoint = await world.endpoint({ url: `https://bank.test:${port}/` });
  const { cert, key } = pki.issue('Stranger', { days: 1 });
  await world.succeed('PUT', `${endpoint.path}/tls`, { certificate: cert, privateKey: key, ca: pki.root.cert });
  const refused = await tried(world, endpoint);
  expect(refused).toMatchObject({ error: 'tls', errorDetail: expect.stringContaining('UNKNOWN_CA') });
  expect(diagnosisOf(refused)).toBe('client-certificate-refused');
  await world.jump('2d');
  expect(diagnosisOf(await tried(world, endpoint))).toBe('client-certificate-expired');
});

test('PEM gives the same result however it was pasted', async ({ world, pki }) => {
  const bank = await bankEndpoint(world, pki);
  const { client, issuing, root } = pki;
  const clean = { ...pki.tls, certificate: client.cert + issuing.cert + root.cert };
  const shown = await world.succeed('PUT', `${bank.path}/tls`, clean);
  const stored = async () => world.ctx.vault.open((await world.ctx.db.prisma.endpoint.findFirst()).sealed).tls;
  const expected = await stored();
  const each = (change) => Object.fromEntries(Object.entries(clean).map(([name, text]) => [name, change(text)]));
  const sec1 = createPrivateKey(client.key).export({ type: 'sec1', format: 'pem' });

  for (const [how, pasted] of Object.entries({
    'CRLF and a byte-order mark': each((text) => `\ufeff${text.replaceAll('\n', '\r\n')}`),
    'as a JSON string': each((text) => JSON.stringify(text.replaceAll('\n', '\r\n')).replaceAll('/', '\\/')),
    'escaped twice': each((text) => text.replaceAll('\n', '\\\\n')),
    'on one line': each((text) => text.replaceAll('\n', ' ')),
    'with no breaks': each((text) => text.replaceAll('\n', '')),
    'indented in YAML': each((text) => `pem: |\n${text.replace(/^/gm, '\u00a0   ')}`),
    'quoted in a mail': each((text) => `Here it is:\n${text.replace(/^/gm, '> ')}\nRegards`),
    'with bag attributes': each((text) => text.replace(/-----BEGIN/g, 'Bag Attributes\n  localKeyID: 01\n$&')),
    'in another order, with a repeat': { ...clean, certificate: root.cert + client.cert + issuing.cert + client.cert },
    'as one file': { certificate: client.key + clean.certificate, privateKey: '', ca: root.cert + root.key },
    'in the older key format': {
      ...clean,
      privateKey: `-----BEGIN EC PARAMETERS-----\nBggqhkjOPQMBBw==\n-----END EC PARAMETERS-----\n${sec1}`,
    },
  })) {
    await world.succeed('DELETE', `${bank.path}/tls`);
    expect((await world.api('PUT', `${bank.path}/tls`, pasted)).body, how).toEqual(shown);
    expect(await stored(), how).toEqual(expected);
  }
  expect(await tried(world, bank)).toMatchObject({ statusCode: 200 });
});

test('a bad one is refused with its place and its cause, and what was there stays', async ({ world, pki }) => {
  const bank = await bankEndpoint(world, pki);
  const shown = await world.succeed('PUT', `${bank.path}/tls`, pki.tls);
  const { client, issuing, root } = pki;
  const locked = (type) =>
    createPrivateKey(client.key).export({ type, format: 'pem', cipher: 'aes-256-cbc', passphrase: 'hunter2' });
  const withoutALine = (pem: string) => pem.split('\n').toSpliced(2, 1).join('\n');
  const expired = readFileSync('test/send/certificates/expired.pem', 'utf8');
  const many = Array.from({ length: 21 }, (_, n) => root.cert.replace('\n', `\n${n}`)).join('');

  for (const [change, field, reason, words = ''] of [
    [{ certificate: 'hello' }, 'certificate', 'no-certificate'],
    [{ certificate: client.key }, 'certificate', 'holds-other-pem', 'PRIVATE KEY'],
    [{ certificate: client.cert + issuing.cert.slice(0, 200) }, 'certificate', 'pem-cut', 'block 2'],
    [{ certificate: client.cert + withoutALine(issuing.cert) }, 'certificate', 'certificate-damaged', 'certificate 2'],
    [{ certificate: client.cert + root.cert }, 'certificate', 'certificate-outside-chain', 'Bank Root'],
    [{ certificate: expired }, 'certificate', 'certificate-expired'],
    [{ certificate: null }, 'certificate', 'required'],
    [{ privateKey: null }, 'privateKey', 'required'],
    [{ privateKey: 'hello' }, 'privateKey', 'no-private-key'],
    [{ privateKey: client.cert }, 'privateKey', 'holds-other-pem', 'CERTIFICATE'],
    [{ privateKey: withoutALine(client.key) }, 'privateKey', 'private-key-damaged'],
    [{ privateKey: locked('pkcs8') }, 'privateKey', 'private-key-encrypted'],
    [{ privateKey: locked('sec1') }, 'privateKey', 'private-key-encrypted'],
    [{ privateKey: rsaOfBytes(1024) }, 'privateKey', 'private-key-too-large'],
    [{ privateKey: rsaOfBytes(512) }, 'privateKey', 'private-key-mismatch'],
    [{ privateKey: root.key }, 'privateKey', 'private-key-mismatch', 'Şube İstemcisi'],
    [{ ca: root.cert + expired }, 'ca', 'certificate-expired'],
    [{ ca: many }, 'ca', 'too-many-certificates'],
    [{ ca: '-----BEGIN A-----'.repeat(3800) }, 'ca', 'pem-cut'],
  ]) {
    const { status, body, text } = await world.api('PUT', `${bank.path}/tls`, { ...pki.tls, ...change });
    expect([status, body.detail?.[0]], reason).toMatchObject([422, { loc: ['body', field], reason }]);
    expect(body.detail[0].msg).toContain(words);
    expect(text).not.toContain(client.key.split('\n')[1]);
  }
  expect((await world.api('PUT', `${bank.path}/tls`, {})).body.detail[0].reason).toBe('tls-empty');
  const plain = await world.endpoint();
  expect((await world.api('PUT', `${plain.path}/tls`, pki.tls)).body.detail[0].reason).toBe('tls-needs-https');
  expect(await world.succeed('GET', `${bank.path}/tls`)).toEqual(shown);
  world.clock.moveTo(world.clock.now() - DAY_MS);
  expect((await world.api('PUT', `${bank.path}/tls`, pki.tls)).body.detail[0].reason).toBe('certificate-early');
});

test('one alert goes 14 days before expiry, and another only for a new certificate', async ({ world, pki }) => {
  const bank = await bankEndpoint(world, pki);
  const chat = await addChat(world, bank.appId, 'slack', { triggers: ['failing'] });
  const short = pki.issue('Short', { by: pki.root, days: 20 });
  const tls = { certificate: short.cert, privateKey: short.key, ca: pki.root.cert };
  async function after(duration) {
    await world.jump(duration);
    await Promise.all([runRetention(world.ctx), runRetention(world.ctx)]);
    await world.advance('2s');
    return chat.texts();
  }
  await world.succeed('PUT', `${bank.path}/tls`, tls);
  expect(await after('143h')).toEqual([]);
  expect(await after('2h')).toEqual([expect.stringMatching(/certificate will soon expire.*CN=Short.*Expires: /s)]);
  await world.succeed('PUT', `${bank.path}/tls`, { ...tls, ca: pki.root.cert + pki.issuing.cert });
  expect(await after('1d')).toHaveLength(1);

  const renewed = pki.issue('Renewed', { by: pki.root, days: 40, key: short });
  await world.succeed('PATCH', `${bank.path}/tls`, { certificate: renewed.cert });
  expect(await tried(world, bank)).toMatchObject({ statusCode: 200 });
  expect(await after('1d')).toHaveLength(1);
  expect((await after('19d'))[1]).toContain('CN=Renewed');

  await world.succeed('DELETE', bank.path);
  await runPurge(world.ctx);
  expect(await world.ctx.db.prisma.certificateExpiry.count()).toBe(0);
});

test('a request that a script sends to another origin goes without the certificate, the authority and the token', async ({
  world,
  pki,
}) => {
  const [bank, elsewhere] = [await bankEndpoint(world, pki), await bankEndpoint(world, pki, { demands: false })];
  const tokens = await testReceiver({ answers: { status: 200, body: { access_token: 'the-token' } } });
  const plain = await testReceiver();
  await world.succeed('PUT', `${bank.path}/tls`, pki.tls);
  await world.succeed('PUT', `${bank.path}/oauth`, { tokenUrl: tokens.url, clientId: 'a', clientSecret: 'b' });
  async function sendTo(url: string) {
    const code = `function handler(webhook) { webhook.url = ${JSON.stringify(url)}; return webhook; }`;
    await world.succeed('PATCH', `${bank.path}/transformation`, { code, enabled: true });
    return tried(world, bank);
  }

  expect(diagnosisOf(await sendTo(elsewhere.url))).toBe('certificate-untrusted');
  await sendTo(plain.url);
  expect(plain.requests[0].headers.authorization).toBeUndefined();
  expect(tokens.requests).toEqual([]);
  bank.answerWith({ status: 200, body: 'Thanks for the-token' });
  expect(await sendTo(`${bank.url}/another/path`)).toMatchObject({ responseBody: 'Thanks for ***' });
  expect(bank.requests).toMatchObject([{ path: '/hook/another/path', headers: { authorization: 'Bearer the-token' } }]);
});
