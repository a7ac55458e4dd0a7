import { createNodeMiddleware, Webhooks } from '@octokit/webhooks';
import { ApiVersion, LogSeverity, shopifyApi } from '@shopify/shopify-api';
import '@shopify/shopify-api/adapters/node';
import { createHmac, createPublicKey, verify } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test as plainTest } from 'vitest';
import { judgeSignature } from '@/cli/receiver';
import { checkSigningSecret, keyOf, sign, verifyingKeyOf } from '@/lib/engine/send/signing-secret';
import { expectInvalid, verifies } from '@/test/api/requests';
import { tallyOf } from '@/test/support/deliveries';
import { addPerson } from '@/test/support/people';
import { test } from '@/test/support/world';

// RFC 8032, section 7.1, test 1.
const SEED = Buffer.from('9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60', 'hex');
const PUBLIC = Buffer.from('d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a', 'hex');
const privateKey = (...parts) => `whsk_${Buffer.concat(parts).toString('base64')}`;
const [PRIVATE_KEY, PUBLIC_KEY] = [privateKey(SEED, PUBLIC), `whpk_${PUBLIC.toString('base64')}`];
const SHARED = 'whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw';

function verifiesPublicly(key, { headers, body }) {
  const x = Buffer.from(key.slice(5), 'base64').toString('base64url');
  const publicKey = createPublicKey({ key: { kty: 'OKP', crv: 'Ed25519', x }, format: 'jwk' });
  const signed = Buffer.from(`${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`);
  return headers['webhook-signature']
    .split(' ')
    .some((one) => one.startsWith('v1a,') && verify(null, signed, publicKey, Buffer.from(one.slice(4), 'base64')));
}

async function nextDelivery(world, endpoint) {
  await world.publish('order.created', { city: 'İzmir' });
  await world.settle();
  return endpoint.requests.at(-1);
}

const versionsOf = ({ headers }) => headers['webhook-signature'].split(' ').map((one) => one.split(',')[0]);

describe('Ed25519', () => {
  plainTest('a seed alone, or a key pasted with blanks, is the same key', () => {
    for (const given of [privateKey(SEED), ` ${PRIVATE_KEY.replace(/=+$/, '')}\r\n`])
      expect(checkSigningSecret(given)).toBe(PRIVATE_KEY);
    expect(verifyingKeyOf(PRIVATE_KEY)).toBe(PUBLIC_KEY);
  });

  plainTest('`teslim receive` verifies with the public key', () => {
    const timestamp = String(Math.floor(Date.now() / 1000));
    const signature = sign(keyOf(PRIVATE_KEY), 'm', timestamp, '{}');
    const headers = { 'webhook-id': 'm', 'webhook-timestamp': timestamp, 'webhook-signature': `v1,x ${signature}` };
    const verdicts = ['{}', '[]'].map((body) => judgeSignature({ headers, body: Buffer.from(body) }, PUBLIC_KEY));
    expect(verdicts).toEqual(['valid', 'wrong']);
  });

  test('an imported key signs, and only its public half is ever shown', async ({ world }) => {
    const endpoint = await world.endpoint({ secret: PRIVATE_KEY });
    expect(endpoint.secret).toBe(PUBLIC_KEY);
    const request = await nextDelivery(world, endpoint);
    expect([versionsOf(request), verifiesPublicly(PUBLIC_KEY, request)]).toEqual([['v1a'], true]);
    expect(await world.succeed('PATCH', endpoint.path, { signing: 'ed25519' })).toMatchObject({ signing: 'ed25519' });
    for (const path of [endpoint.path, `${endpoint.path}/history`, `${endpoint.path}/secret`, '/audit'])
      expect((await world.api('GET', path)).text).not.toContain('whsk_');
  });

  test('a rotation keeps the scheme or changes it, and both sign during the overlap', async ({ world }) => {
    const endpoint = await world.endpoint({ signing: 'Ed25519' });
    const rotate = async (body) => {
      await world.succeed('POST', `${endpoint.path}/secret/rotate`, body);
      return (await world.succeed('GET', `${endpoint.path}/secret`)).key;
    };
    const second = await rotate({ gracePeriodSeconds: 0 });
    const shared = await rotate({ signing: 'hmac' });
    const both = await nextDelivery(world, endpoint);
    expect(versionsOf(both)).toEqual(['v1', 'v1a']);
    expect([verifies(world, shared, both), verifiesPublicly(second, both)]).toEqual([true, true]);
    expect(verifiesPublicly(endpoint.secret, both)).toBe(false);

    expect(await rotate({ key: PRIVATE_KEY, gracePeriodSeconds: 60 })).toBe(PUBLIC_KEY);
    expect(verifies(world, shared, await nextDelivery(world, endpoint))).toBe(true);
    await world.advance('1m');
    expect(versionsOf(await nextDelivery(world, endpoint))).toEqual(['v1a']);
  });

  test('a key that cannot be meant is refused, with the cause', async ({ world }) => {
    const { path, appId, url } = await world.endpoint();
    for (const [secret, signing, cause] of [
      [PUBLIC_KEY, undefined, 'public key, which cannot sign'],
      [privateKey(SEED, SEED), undefined, 'second half'],
      [PRIVATE_KEY.slice(0, -9), undefined, '32-byte seed'],
      [PRIVATE_KEY, 'hmac', 'this is an Ed25519 key'],
      [SHARED, 'ed25519', 'this is a shared secret'],
    ]) {
      expectInvalid(await world.api('POST', `/app/${appId}/endpoint`, { url, secret, signing }), 'body.secret', cause);
      expectInvalid(await world.api('POST', `${path}/secret/rotate`, { key: secret, signing }), 'body.key', cause);
    }
    expectInvalid(await world.api('PATCH', path, { signing: 'ed25519' }), 'body.signing', 'Rotate');
  });

  test('the check forges a signature of the same scheme', async ({ world }) => {
    const endpoint = await world.endpoint({ secret: PRIVATE_KEY });
    await world.succeed('POST', `${endpoint.path}/check`);
    expect(new Set(endpoint.requests.flatMap(versionsOf))).toEqual(new Set(['v1a']));
    expect(endpoint.requests.filter((request) => !verifiesPublicly(PUBLIC_KEY, request))).toHaveLength(1);
  });
});

describe('an extra signature', () => {
  const secret = 'their own secret';
  const GITHUB = {
    header: 'X-Hub-Signature-256',
    secret,
    signed: '{body}',
    value: 'sha256={signature}',
    encoding: 'hex',
    headers: { 'X-GitHub-Event': '{type}', 'X-GitHub-Delivery': '{id}' },
  };

  async function serve(handler) {
    const server = createServer(handler);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close().closeAllConnections());
    return `http://127.0.0.1:${server.address().port}`;
  }

  /** What a test gets for an answer under each of these designs. */
  async function statusesWith(world, { path }, designs) {
    const statuses = [];
    for (const extraSignature of designs) {
      await world.succeed('PATCH', path, { extraSignature });
      statuses.push((await world.succeed('POST', `${path}/test`, {})).statusCode);
    }
    return statuses;
  }

  test('satisfies an unchanged @octokit/webhooks receiver', async ({ world }) => {
    const log = { debug() {}, info() {}, warn() {}, error() {} };
    const [webhooks, events] = [new Webhooks({ secret }), []];
    webhooks.on('issues.opened', (event) => void events.push(event));
    const url = `${await serve(createNodeMiddleware(webhooks, { log }))}/api/github/webhooks`;
    const endpoint = await world.endpoint({ url, format: 'payload', extraSignature: GITHUB });
    const payload = { action: 'opened', issue: { title: 'İğne' } };
    const { id } = await world.publish('issues', payload);
    await world.settle();
    expect([events, await tallyOf(world, endpoint)]).toEqual([[{ id, name: 'issues', payload }], { succeeded: 1 }]);
    const wrong = [
      { ...GITHUB, headers: {} },
      { ...GITHUB, secret: 'another' },
    ];
    expect(await statusesWith(world, endpoint, wrong)).toEqual([400, 400]);
  });

  test('satisfies an unchanged @shopify/shopify-api receiver', async ({ world }) => {
    const shopify = shopifyApi({
      apiKey: 'key',
      apiSecretKey: secret,
      hostName: '127.0.0.1',
      apiVersion: ApiVersion.October25,
      isEmbeddedApp: false,
      logger: { level: LogSeverity.Error },
    });
    const results = [];
    const url = await serve(async (rawRequest, rawResponse) => {
      results.push(await shopify.webhooks.validate({ rawBody: await text(rawRequest), rawRequest, rawResponse }));
      rawResponse.writeHead(results.at(-1).valid ? 200 : 401).end();
    });
    const headers = {
      'X-Shopify-Topic': '{type}',
      'X-Shopify-Webhook-Id': '{id}',
      'X-Shopify-Shop-Domain': 'shop.myshopify.com',
      'X-Shopify-API-Version': '2025-10',
    };
    const design = { ...GITHUB, header: 'X-Shopify-Hmac-Sha256', value: '{signature}', encoding: 'base64', headers };
    const endpoint = await world.endpoint({ url, format: 'payload', extraSignature: design });
    const { id } = await world.publish('orders.create', { city: 'İzmir' });
    await world.settle();
    expect(results).toMatchObject([
      { valid: true, topic: 'ORDERS_CREATE', webhookId: id, domain: 'shop.myshopify.com' },
    ]);
    const wrong = [
      { ...design, headers: {} },
      { ...design, secret: 'another' },
    ];
    expect(await statusesWith(world, endpoint, wrong)).toEqual([401, 401]);
  });

  test('takes another algorithm, and signs the type', async ({ world }) => {
    const endpoint = await world.endpoint();
    for (const algorithm of ['sha1', 'SHA512']) {
      const extraSignature = { ...GITHUB, algorithm, signed: '{type}:{body}', headers: { 'X-Again': '{signature}' } };
      await world.succeed('PATCH', endpoint.path, { extraSignature });
      const { headers, body } = await nextDelivery(world, endpoint);
      expect(headers['x-again']).toBe(createHmac(algorithm, secret).update(`order.created:${body}`).digest('hex'));
    }
  });

  test('keeps a further header’s own text from attempts and from read-only access', async ({ world }) => {
    const extraSignature = { ...GITHUB, headers: { ...GITHUB.headers, 'X-Token': 'hush-hush-{id}' } };
    const answers = ({ headers }) => ({ status: 200, body: `got ${headers['x-token']}` });
    const endpoint = await world.endpoint({ extraSignature, answers });
    await nextDelivery(world, endpoint);
    const [{ id }] = (await world.succeed('GET', `/app/${endpoint.appId}/delivery`)).data;
    const detail = await world.api('GET', `/app/${endpoint.appId}/delivery/${id}`);
    expect(detail.body.attempts[0].requestHeaders).toMatchObject({
      'x-github-event': 'order.created',
      'x-token': '***',
    });
    const reader = await addPerson(world, 'read-only', { app: { id: endpoint.appId } });
    const shown = await world.api('GET', endpoint.path, undefined, reader.as);
    expect(shown.body.extraSignature.headers).toHaveProperty('X-Token');
    expect(detail.text + shown.text).not.toContain('hush');
  });

  test('is refused with a header that is another’s, or that cannot be filled', async ({ world }) => {
    const { path } = await world.endpoint({ headers: { 'X-Mine': '1' } });
    for (const [name, template, cause] of [
      ['x-mine', '{id}', 'same header'],
      ['x-hub-signature-256', '{id}', 'x-hub-signature-256'],
      ['Webhook-Id', '{id}', 'reserved'],
      ['X-Body', '{body}', 'unknown'],
      ['X-Lines', 'a\nb', 'line break'],
    ]) {
      const answer = await world.api('PATCH', path, { extraSignature: { ...GITHUB, headers: { [name]: template } } });
      expectInvalid(answer, `body.extraSignature.headers.${name}`, cause);
    }
  });
});

test('a test sends its own payload byte for byte', async ({ world }) => {
  const endpoint = await world.endpoint({ format: 'payload' });
  for (const payload of ['{ "b":1,\r\n "10" :12345678901234567890, "t":"\\u003c İ", "p":1.10 }', 'null', '"text"']) {
    await world.succeed('POST', `${endpoint.path}/test`, `{"eventType":"a", "payload": ${payload} }`);
    const request = endpoint.requests.at(-1);
    expect([request.body, verifies(world, endpoint.secret, request)]).toEqual([payload, true]);
  }
});
