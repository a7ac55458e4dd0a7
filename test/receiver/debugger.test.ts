import { execFileSync } from 'node:child_process';
import { createHmac } from 'node:crypto';
import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import { findFaults } from '@/components/debugger/find-faults';
import { judgePublicKey } from '@/components/debugger/judge-public-key';
import { buildRequest } from '@/lib/engine/send/build-request';
import { keyOf, newSigningSecret, verifyingKeyOf } from '@/lib/engine/send/signing-secret';
import { need } from '@/test/support/needs';

const [SECRET, OLD_SECRET, OTHER_SECRET] = [1, 2, 3].map(
  (byte) => `whsec_${Buffer.alloc(32, byte).toString('base64')}`,
);
const PAYLOAD = '{"city": "İzmir", "url": "https://shop.test/o", "total": 1.50, "id": 123456789012345678901}';

function send({ payload = PAYLOAD, format = 'envelope', attempt = 1, ...secrets } = {}) {
  const retiring = [{ secret: OLD_SECRET, until: Infinity }];
  const message = { messageId: 'm2', kind: 'message', eventType: 'order.created', payload, createdAt: 0 };
  const { shownHeaders, body } = buildRequest(
    {
      format,
      secrets: { url: 'https://shop.test', secret: SECRET, retiring, headers: {}, extraSignature: null, ...secrets },
    },
    { ...message, deliveryId: 'dlv_1', attempt },
    1_800_000_000_000 + attempt * 1000,
  );
  return { headers: shownHeaders, body: body.toString() };
}

const SENT = send();
const NOTHING = { headers: '', body: '', secret: '', signature: '' };
const findingOf = (pasted, sent = SENT) => findFaults(sent, { ...NOTHING, ...pasted }).at(-1)[1];

const mapped = (headers, change) => Object.fromEntries(Object.entries(headers).map(change));
const lines = (headers, write = (name, value) => `${name}: ${value}`) =>
  Object.entries(headers)
    .map(([name, value]) => write(name, value))
    .join('\r\n');
const ofServer = (headers) =>
  mapped(headers, ([name, value]) => [`HTTP_${name.toUpperCase().replaceAll('-', '_')}`, value]);
const inLists = (headers) => mapped(headers, ([name, value]) => [name, [value]]);

/** The right headers are found right, and each of these mistakes is found. */
function expectReadable(print) {
  const signature = SENT.headers['webhook-signature'];
  const withSignature = (value) => findingOf({ headers: print({ ...SENT.headers, 'webhook-signature': value }) }).is;
  expect([signature, signature.replaceAll('+', ' '), 'v1', ''].map(withSignature), print(SENT.headers)).toEqual([
    'same-headers',
    'header-changed',
    'header-changed',
    'header-missing',
  ]);
}

const FORMS = {
  lines: (headers) => `POST /in HTTP/1.1\r\n${lines(headers)}\r\n\r\n`,
  'lines in capitals': (headers) => lines(headers, (name, value) => `  ${name.toUpperCase()}:\t${value} `),
  'a table': (headers) => lines(headers, (name, value) => `${name}\t${value}`),
  'an environment': (headers) => lines(ofServer(headers), (name, value) => `${name}=${value}`),
  curl: (headers) => lines(headers, (name, value) => `-H '${name}: ${value}' \\`),
  JSON: (headers) => JSON.stringify(headers),
  'JSON with lists': (headers) => JSON.stringify(inLists(headers), null, 2),
  'JSON in a log’s string': (headers) => JSON.stringify({ message: JSON.stringify(headers) }),
  'JSON that escapes a plus': (headers) => JSON.stringify(headers).replaceAll('+', '\\u002B'),
  'Node’s headers': (headers) => inspect(headers),
  'Node’s rawHeaders': (headers) => inspect(Object.entries(headers).flat()),
  'a Map': (headers) => inspect(new Map(Object.entries(headers))),
  Go: (headers) =>
    `map[${Object.entries(headers)
      .map(([name, value]) => `${name}:[${value}]`)
      .join(' ')}]`,
};

test.for(Object.keys(FORMS))('headers are read from %s', (form) => {
  expect(SENT.headers['webhook-signature']).toMatch(/^(?=.*\+)(?=.*\/).* /);
  expectReadable(FORMS[form]);
});

test('headers and bodies are read as PHP prints them', ({ skip }) => {
  const php = need('php-cli', skip);
  const print = (how, value) =>
    execFileSync(php, ['-r', `${how}(json_decode($argv[1], true));`, JSON.stringify(value)], { encoding: 'utf8' });
  for (const how of ['print_r', 'var_dump', 'var_export', 'echo json_encode']) {
    for (const shape of [ofServer, inLists]) expectReadable((headers) => print(how, shape(headers)));
    expect(findingOf({ body: print(how, SENT.body) }).is).toBe('same-body');
    expect(findingOf({ body: print(how, JSON.parse(SENT.body)) }).is).toBe(
      how.endsWith('encode') ? 'rewritten' : 'parsed',
    );
  }
});

test('headers and bodies are read as Python prints them', ({ skip }) => {
  const python = need('python3', skip);
  const print = (how, value) =>
    execFileSync(
      python,
      ['-c', `import json, sys; v = json.loads(sys.argv[1]); print(${how})`, JSON.stringify(value)],
      { encoding: 'utf8' },
    );
  for (const how of ['v', '[(k.encode(), v[k].encode()) for k in v]']) expectReadable((headers) => print(how, headers));
  for (const how of ['repr(v)', 'v.encode()']) expect(findingOf({ body: print(how, SENT.body) }).is).toBe('same-body');
  expect(findingOf({ body: print('json.loads(v)', SENT.body) }).is).toBe('parsed');
  expect(findingOf({ body: print('json.dumps(json.loads(v), sort_keys=True)', SENT.body) }).is).toBe('rewritten');
});

test('headers are told from another attempt’s, and only the set that the receiver reads is needed', () => {
  expect(findingOf({ headers: lines(send({ attempt: 2 }).headers) })).toMatchObject({
    is: 'other-request',
    header: 'webhook-timestamp',
  });
  expect(findingOf({ headers: 'content-type: application/json' }).is).toBe('no-headers');

  const extraSignature = {
    header: 'X-Sign',
    secret: 's',
    signed: '{body}',
    value: 'sha256={signature}',
    encoding: 'hex',
  };
  const sent = send({ format: 'svix', extraSignature });
  const only = (prefix) =>
    lines(sent.headers)
      .split('\r\n')
      .filter((line) => line.startsWith(prefix))
      .join('\n');
  for (const prefix of ['webhook-', 'svix-', 'x-sign'])
    expect(findingOf({ headers: only(prefix) }, sent).is).toBe('same-headers');
  expect(findingOf({ headers: 'X-Sign: sha256' }, sent)).toMatchObject({ is: 'header-changed', header: 'x-sign' });
});

test.for([
  ['same-body', SENT.body],
  ['same-body', JSON.stringify(SENT.body)],
  ['same-body', inspect(SENT.body)],
  ['same-but-ends', `${SENT.body}\r\n`],
  ['rewritten', JSON.stringify(JSON.parse(SENT.body), null, 2)],
  ['payload-only', PAYLOAD],
  ['parsed', '[object Object]'],
  ['parsed', inspect(JSON.parse(SENT.body))],
  ['cut', SENT.body.slice(0, 100)],
  ['charset', Buffer.from(SENT.body).toString('latin1')],
  ['changed', SENT.body.replace('1.50', '2.50')],
])('a body is found to be %s: %#', ([is, body]) => {
  expect(findingOf({ body }).is).toBe(is);
});

test('the first difference is given in the bytes that were sent, with whole characters', () => {
  const sent = send({ format: 'payload', payload: '{\r\n"İ": "😀"}' });
  expect(findingOf({ body: '{\n"İ": "😀"}' }, sent).is).toBe('same-but-line-ends');
  expect(findingOf({ body: '{\n"İ": "😁"}' }, sent).difference).toEqual({
    byte: 11,
    common: '{\n"İ": "',
    sent: '😀"}',
    seen: '😁"}',
  });
});

test.for([
  ['right-secret', SECRET],
  ['right-secret', ` WEBHOOK_SECRET="${SECRET}"\r\n`],
  ['right-secret', `'${SECRET.slice('whsec_'.length)}'`],
  ['retiring-secret', OLD_SECRET],
  ['other-secret', OTHER_SECRET],
  ['not-secret', 'whsec_'],
  ['not-secret', 'my password!'],
])('a secret is found to be %s: %#', ([is, secret]) => {
  expect(findingOf({ secret }).is).toBe(is);
});

test('a computed signature is traced to the step that went wrong', () => {
  const prefix = `m2.${SENT.headers['webhook-timestamp']}.`;
  const mac = (key = keyOf(SECRET), text = prefix + SENT.body, encoding = 'base64') =>
    createHmac('sha256', key).update(text).digest(encoding);
  const found = (signature, more?) => findingOf({ secret: SECRET, signature, ...more }).is;
  expect(found(mac())).toBe('right-signature');
  expect(found(`"v1,${mac()}"`, { secret: '' })).toBe('right-signature');
  expect(found(mac(undefined, undefined, 'hex'))).toBe('not-base64');
  expect(found(mac(undefined, undefined, 'base64url'))).toBe('not-base64');
  expect(found(mac(SECRET))).toBe('key-as-text');
  expect(found(mac(SECRET.slice(6), undefined, 'hex'))).toBe('key-as-text');
  expect(found(mac(undefined, prefix + JSON.stringify(JSON.parse(SENT.body))))).toBe('other-body');
  expect(found(mac(undefined, `${prefix}${SENT.body}\n`), { body: `${SENT.body}\n` })).toBe('other-body');
  expect(found(mac(keyOf(OTHER_SECRET)), { secret: OTHER_SECRET })).toBe('other-secret');
  expect(found(mac(undefined, SENT.body))).toBe('other-signature');
  expect(found(mac(SECRET), { secret: '' })).toBe('needs-secret');
});

test('a public key is verified against the v1a signatures, and a key of the wrong kind is named', async () => {
  const [own, other] = [newSigningSecret('ed25519'), newSigningSecret('ed25519')];
  const [alone, mixed] = [send({ secret: own, retiring: [] }), send({ secret: own })];
  const retired = send({ retiring: [{ secret: own, until: Infinity }] });
  const judged = async (sent, key) => (await judgePublicKey(sent, key)).is;
  expect(await judged(alone, verifyingKeyOf(own))).toBe('right-public-key');
  expect(await judged(retired, verifyingKeyOf(own))).toBe('retiring-public-key');
  expect(await judged(alone, verifyingKeyOf(other))).toBe('other-public-key');
  expect(await judged(alone, verifyingKeyOf(own).slice(0, -5))).toBe('not-public-key');
  expect(await judged(SENT, verifyingKeyOf(own))).toBe('needs-shared-secret');
  expect(findingOf({ secret: SECRET }, alone).is).toBe('needs-public-key');
  expect(findingOf({ secret: `KEY="${own}"` }, alone).is).toBe('private-key');
  expect(findingOf({ secret: OLD_SECRET }, mixed).is).toBe('retiring-secret');
  expect(findingOf({ headers: lines(alone.headers) }, alone).is).toBe('same-headers');
});
