import { execFileSync } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { Resolver } from 'node:dns/promises';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createLookup } from '@/lib/engine/send/lookup';
import { diagnose } from '@/policy/diagnosis';
import { resultOf } from '@/policy/outcome';
import { testReceiver, testSender } from '@/test/send/fixture';
import { need } from '@/test/support/needs';

// A name that DNS does not know goes on to the system's resolver, which would ask a server outside this machine.
vi.mock('node:dns/promises', async (original) => ({
  ...(await original()),
  lookup: () => Promise.reject(Object.assign(new Error('getaddrinfo ENOTFOUND'), { code: 'ENOTFOUND' })),
}));

async function diagnosisOf(url: string, options) {
  const { outcome, errorDetail } = await testSender(options).post(url);
  return outcome.status === 200 ? 'none' : diagnose({ result: resultOf(outcome), detail: errorDetail });
}

describe('a lookup at a real name server', () => {
  const [TYPE_A, HEADER_BYTES] = [1, 12];
  const RCODES = { known: 0, empty: 0, broken: 2, missing: 3, refusing: 5 };

  /** RFC 1035, section 4.1. The name's first label picks the answer, and one without a code gets none. */
  function answerTo(query: Buffer) {
    const label = query.toString('latin1', HEADER_BYTES + 1, HEADER_BYTES + 1 + query[HEADER_BYTES]).toLowerCase();
    if (!(label in RCODES)) return null;
    const nameEnd = query.indexOf(0, HEADER_BYTES) + 1;
    const found = label === 'known' && query.readUInt16BE(nameEnd) === TYPE_A;
    const header = [query[0], query[1], 0x81, 0x80 | RCODES[label], 0, 1, 0, Number(found), 0, 0, 0, 0];
    const record = found ? [0xc0, HEADER_BYTES, 0, TYPE_A, 0, 1, 0, 0, 0, 0, 0, 4, 127, 0, 0, 1] : [];
    return Buffer.from([...header, ...query.subarray(HEADER_BYTES, nameEnd + 4), ...record]);
  }

  test.for([
    ['known', 'none'],
    ['missing', 'dns'],
    ['empty', 'dns'],
    ['broken', 'dns-unanswered'],
    ['refusing', 'dns-unanswered'],
    ['silent', 'dns-unanswered'],
  ])('of a name that is %s has the diagnosis %s', async ([label, diagnosis]) => {
    const server = createSocket('udp4');
    let queries = 0;
    server.on('message', (query, { port, address }) => {
      queries++;
      const answer = answerTo(query);
      if (answer) server.send(answer, port, address);
    });
    await once(server.bind(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    const resolver = new Resolver({ timeout: label === 'silent' ? 50 : 5000, tries: 1 });
    resolver.setServers([`127.0.0.1:${server.address().port}`]);

    const url = (await testReceiver()).url.replace('127.0.0.1', `${label}.receiver.test`);
    expect(await diagnosisOf(url, { lookup: createLookup(resolver) })).toBe(diagnosis);
    expect(queries).toBeGreaterThan(0);
  });
});

test('each fault of a real TLS server has its diagnosis', async ({ skip }) => {
  const openssl = need('openssl', skip);
  const folder = mkdtempSync(join(tmpdir(), 'teslim-tls-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const read = (name) => readFileSync(join(folder, name), 'utf8');
  function issue(name, issuer?: string) {
    const key = `-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${name}.key`;
    const signer = issuer ? ` -CA ${issuer}.pem -CAkey ${issuer}.key` : '';
    const command = `req -x509 ${key} -out ${name}.pem -subj /CN=${name} -addext subjectAltName=DNS:${name}.test${signer}`;
    execFileSync(openssl, command.split(' '), { cwd: folder, stdio: 'pipe' });
    return { key: read(`${name}.key`), cert: read(`${name}.pem`) };
  }
  const [root, middle, leaf] = [issue('root'), issue('middle', 'root'), issue('receiver', 'middle')];
  const whole = { ...leaf, cert: leaf.cert + middle.cert };
  const stored = (name) => readFileSync(new URL(`../send/certificates/${name}.pem`, import.meta.url), 'utf8');
  const expired = { key: stored('key'), cert: stored('expired') };

  const cases = [
    ['none', whole],
    ['certificate-name', whole, { host: 'other.test' }],
    ['certificate-expired', expired, { ca: expired.cert }],
    ['certificate-untrusted', leaf],
    ['certificate-untrusted', whole, { ca: stored('valid') }],
    ['certificate-untrusted', { ...leaf, cert: whole.cert + root.cert }, { ca: stored('valid') }],
    ['certificate-untrusted', { key: stored('key'), cert: stored('valid') }],
    ['client-certificate', { ...whole, requestCert: true, ca: root.cert }],
    ['handshake-refused', { ...whole, maxVersion: 'TLSv1.2', ciphers: 'ECDHE-RSA-AES128-GCM-SHA256' }],
    ['tls', { ...whole, minVersion: 'TLSv1', maxVersion: 'TLSv1.1' }],
    ['tls', undefined],
  ];
  const found = [];
  for (const [, tls, { host = 'receiver.test', ca = root.cert } = {}] of cases) {
    const { port } = new URL((await testReceiver({ tls })).url);
    found.push(await diagnosisOf(`https://${host}:${port}/`, { ca }));
  }
  expect(found).toEqual(cases.map(([diagnosis]) => diagnosis));
});
