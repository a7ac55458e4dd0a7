import { verify as verifyAsGitHub } from '@octokit/webhooks-methods';
import { Webhook } from 'standardwebhooks';
import Stripe from 'stripe';
import { Webhook as SvixWebhook } from 'svix-1';
import { describe, expect, test } from 'vitest';
import { buildRequest } from '@/lib/engine/send/build-request';
import { checkHeaders } from '@/lib/engine/send/check-headers';
import type { EndpointSecrets } from '@/lib/engine/send/endpoint-secrets';
import { checkExtraSignature } from '@/lib/engine/send/extra-signature';
import { checkSigningSecret, newSigningSecret } from '@/lib/engine/send/signing-secret';
import { testReceiver, testSender } from './fixture';

const secret = 'whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw';
const payload = '{"id":9007199254740993,"price":1.10,"t":"\\u003cp\\u003e İğ 😊 \\u2028 {timestamp} $&"}';
const envelope = `{"id":"m1","type":"order.created","timestamp":"1970-01-01T00:00:01.000Z","data":${payload}}`;

type Options = Partial<EndpointSecrets> & { format?; now?: number; message?: object };

function build({ format = 'envelope', now = Date.now(), message = {}, ...secrets }: Options = {}) {
  return buildRequest(
    {
      format,
      secrets: { url: 'https://example.com/', secret, retiring: [], headers: {}, extraSignature: null, ...secrets },
    },
    {
      messageId: 'm1',
      kind: 'message',
      eventType: 'order.created',
      payload,
      createdAt: 1000,
      deliveryId: 'dlv_1',
      attempt: 2,
      ...message,
    },
    now,
  );
}

async function deliver(options?: Options) {
  const receiver = await testReceiver();
  await testSender().sender.post(build({ ...options, url: receiver.url }), { timeoutMs: 1000 });
  return receiver.nextRequest();
}

test('signs the published Standard Webhooks vector', () => {
  const message = { messageId: 'msg_p5jXN8AQM9LWM0D4loKWxJek', payload: '{"test": 2432232314}' };
  expect(build({ format: 'payload', now: 1614265330_999, message }).headers).toEqual({
    'content-type': 'application/json',
    'user-agent': 'Teslim',
    accept: '*/*',
    'webhook-id': message.messageId,
    'webhook-timestamp': '1614265330',
    'webhook-signature': 'v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=',
    'teslim-event-type': 'order.created',
    'teslim-delivery-id': 'dlv_1',
    'teslim-attempt': '2',
  });
});

test.for([
  ['envelope', 'message', envelope],
  ['payload', 'message', payload],
  ['svix', 'message', payload],
  ['payload', 'test', payload],
  ['svix', 'notice', envelope],
])('the %s format carries a %s byte for byte, and the stock verifier accepts it', async ([format, kind, expected]) => {
  const { body, headers } = await deliver({ format, message: { kind } });
  expect(body).toBe(expected);
  expect(new Webhook(secret).verify(body, headers)).toEqual(JSON.parse(body));
  expect(['teslim-test' in headers, 'svix-id' in headers]).toEqual([kind === 'test', format === 'svix']);
});

test('Svix’s verifier needs only the svix headers', async () => {
  const { body, headers } = await deliver({ format: 'svix' });
  const own = Object.fromEntries(Object.entries(headers).filter(([name]) => name.startsWith('svix-')));
  expect(new SvixWebhook(secret).verify(body, own)).toEqual(JSON.parse(payload));
});

test('during a rotation the old and the new secret each verify, and after it only the new', () => {
  const [now, next] = [Date.now(), newSigningSecret()];
  const accepts = (verifier: string, at: number) => {
    const { body, headers } = build({ secret: next, retiring: [{ secret, until: now + 1 }], now: at });
    return expect(() => new Webhook(verifier).verify(body, headers));
  };
  accepts(secret, now).not.toThrow();
  accepts(next, now).not.toThrow();
  accepts(next, now + 1).not.toThrow();
  accepts(secret, now + 1).toThrow('No matching signature');
});

test('what is recorded holds no credential', () => {
  const headers = { 'X-Api-Key': 'k-123', 'X-Tenant': 'lale', 'User-Agent': 'Mudita' };
  const request = build({ url: 'https://bob:p%40ss@example.com/in', headers });
  expect(request.headers).toMatchObject(headers);
  expect(request.shownUrl).toBe('https://***@example.com/in');
  expect(request.shownHeaders).toMatchObject({ 'x-api-key': '***', authorization: '***', 'x-tenant': '***' });
});

describe('an extra signature', () => {
  const stripeStyle = {
    header: 'Stripe-Signature',
    secret: 'whsec_their own',
    signed: '{timestamp}.{body}',
    value: 't={timestamp},v1={signature}',
    encoding: 'hex' as const,
  };

  test('satisfies Stripe’s verifier', async () => {
    const { body, headers } = await deliver({ format: 'payload', extraSignature: checkExtraSignature(stripeStyle) });
    const read = (key: string) => Stripe.webhooks.constructEvent(body, String(headers['stripe-signature']), key);
    expect(read(stripeStyle.secret)).toEqual(JSON.parse(payload));
    expect(() => read('another')).toThrow('No signatures found');
  });

  test('satisfies GitHub’s verifier', async () => {
    const gitHubStyle = {
      ...stripeStyle,
      header: 'X-Hub-Signature-256',
      signed: '{body}',
      value: 'sha256={signature}',
    };
    const { body, headers } = await deliver({ extraSignature: checkExtraSignature(gitHubStyle) });
    expect(await verifyAsGitHub(gitHubStyle.secret, body, String(headers['x-hub-signature-256']))).toBe(true);
    expect(await verifyAsGitHub('another', body, String(headers['x-hub-signature-256']))).toBe(false);
  });

  test('can be base64, as Shopify’s is (RFC 4231, case 2)', () => {
    const extraSignature = {
      header: 'X-Hmac',
      secret: 'Jefe',
      signed: '{body}',
      value: '{signature}',
      encoding: 'base64' as const,
    };
    const { headers } = build({
      format: 'payload',
      extraSignature,
      message: { payload: 'what do ya want for nothing?' },
    });
    const digest = '5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843';
    expect(headers['X-Hmac']).toBe(Buffer.from(digest, 'hex').toString('base64'));
  });

  test.for([
    [{ signed: '{timestamp}' }, 'must hold {body}'],
    [{ signed: '{time}.{body}' }, '{time} is unknown'],
    [{ value: '{body}{signature}' }, '{body} is unknown'],
    [{ value: 'v1' }, 'must hold {signature}'],
    [{ value: '{signature}\n' }, 'line break'],
    [{ header: 'Webhook-Signature' }, 'reserved'],
    [{ secret: '' }, 'empty'],
  ] as const)('is refused with %j', ([change, reason]) => {
    expect(() => checkExtraSignature({ ...stripeStyle, ...change })).toThrow(reason);
  });
});

describe('an imported secret', () => {
  test.for([secret, ` ${secret}\r\n`, secret.slice('whsec_'.length)])('%j is accepted', (text) => {
    expect(checkSigningSecret(text)).toBe(secret);
  });

  test.for([`v1,${secret}`, 'whsec_xyz!', 'whsec_c2hvcnQ=', `whsec_${'A'.repeat(102)}`, ''])(
    '%j is refused',
    (text) => {
      expect(() => checkSigningSecret(text)).toThrow('"whsec_" followed by the base64 of 24 to 75');
    },
  );
});

describe('custom headers', () => {
  const many = (count: number, value = '') =>
    Object.fromEntries(Array.from({ length: count }, (_, n) => [`x-${n}`, value]));

  test('are trimmed, and 32 arrive', async () => {
    const { headers } = await deliver({ headers: checkHeaders({ ...many(31), ' X-Shop ': ' Café\r\n' }) });
    expect(headers).toMatchObject({ ...many(31), 'x-shop': 'Café' });
  });

  test.for([
    'Host',
    'connection',
    'Transfer-Encoding',
    'keep-alive',
    'upgrade',
    'expect',
    'content-length',
    'webhook-id',
    'teslim-test',
  ])('cannot set %s', (name) => expect(() => checkHeaders({ [name]: 'x' })).toThrow('reserved'));

  test.for([
    [{ 'x shop': 'a' }, 'not a header name'],
    [{ 'x-shop': 'a\r\nhost: b' }, 'line break'],
    [{ 'x-shop': 'Şube' }, 'Latin-1'],
    [{ 'x-shop': 'a', 'X-Shop': 'b' }, 'twice'],
    [many(33), 'at most 32'],
    [many(1, 'a'.repeat(8000)), 'at most 8000'],
    [many(3, 'a'.repeat(5000)), 'in all'],
  ] as const)('are refused in case %#', ([headers, reason]) => {
    expect(() => checkHeaders(headers)).toThrow(reason);
  });
});
