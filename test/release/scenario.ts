import { OPERATOR, type Step } from './stage';

const call = (line, body?, more = {}): Step => ({ call: line, body: body && JSON.stringify(body), ...more });
const messageId = (digit) => String(digit).repeat(32);

// Messages bring their own ids, and endpoints their secrets, so that even the signatures are the same in every run.
const publish = (digit, fields, more?): Step => ({
  call: 'POST /app/lale/msg',
  body: `{"id":"${messageId(digit)}",${JSON.stringify(fields).slice(1, -1)},"payload":{"order":900719925474099${digit}1,"total":1.10,"city":"İzmir"}}`,
  ...more,
});

const POS = '/app/lale/endpoint/pos';
const secret = (filler) => `whsec_${Buffer.alloc(24, filler).toString('base64')}`;
const retry = { waits: ['1m', '1h'] };
const extraSignature = {
  header: 'X-Signature',
  secret: 'shared',
  signed: '{timestamp}.{body}',
  value: 't={timestamp},v1={signature}',
  encoding: 'hex',
};

const READS = [
  '/app',
  '/app/lale/endpoint',
  `${POS}/secret`,
  `${POS}/headers`,
  `${POS}/history`,
  `${POS}/stats`,
  `${POS}/msg`,
  '/app/lale/msg?limit=2',
  '/app/lale/msg/order-1',
  '/app/lale/feed',
  '/app/lale/delivery',
  '/app/lale/delivery/{{dlv1}}',
  '/app/lale/attempt/msg/order-1',
  '/app/lale/hook',
  '/app/lale/alert-channel',
  '/event-type?with_content=true',
  '/policy/patient',
].map((path) => call(`GET ${path}`));

/** From an empty database. It leaves a delivery in retry, a skipped one, and a secret of each kind. */
export const BEFORE_DUMP: Step[] = [
  call('PUT /policy/patient', { timeout: '5s', success: ['2xx'], permanent: ['400'], retry }),
  call('POST /event-type', {
    name: 'order.created',
    description: 'An order was placed.',
    schemas: { 1: { type: 'object', examples: [{ order: 1 }] } },
    highlights: [{ label: 'Sipariş', pointer: '/order' }],
  }),
  call('POST /app', {
    name: 'Lale Lokantası',
    uid: 'lale',
    policy: 'patient',
    environment: 'sandbox',
    metadata: { plan: 'pro' },
  }),
  call('POST /app', { name: 'Lale Lokantası', uid: 'lale' }),
  call('POST /app/lale/endpoint', { url: 'example.com' }),
  call('POST /app/lale/endpoint', {
    uid: 'pos',
    url: 'http://bob:pass@{{receiver}}/pos',
    secret: secret(1),
    filterTypes: ['order.*'],
    headers: { 'x-api-key': 'hidden', 'x-shop': 'lale' },
    extraSignature,
  }),
  call('POST /app/lale/endpoint', {
    uid: 'books',
    url: 'http://{{receiver}}/books',
    secret: secret(2),
    format: 'svix',
    channels: ['books'],
  }),
  call('POST /app/lale/token', { name: 'Back office' }, { key: 'the-token' }),
  call('POST /admin/operator', OPERATOR),
  call('POST /app/lale/alert-channel', {
    kind: 'slack',
    url: 'https://slack.example/services/secret',
    triggers: ['throttled'],
  }),
  call('PUT /app/lale/hook/checkout', { endpointId: 'pos', kind: 'gate', failMode: 'open' }),

  publish(1, { eventType: 'order.created', eventId: 'order-1', tags: ['vip'] }, { answers: [500, 200], wait: '1m' }),
  call('POST /app/lale/msg', { eventType: 'order.created', paylod: {} }),
  call('POST /app/lale/delivery/{{dlv1}}/redeliver', undefined, { wait: '1s' }),
  call(
    'POST /msg/batch',
    { messages: [{ appId: 'lale', id: messageId(2), eventType: 'invoice.paid', channels: ['books'], payload: [] }] },
    { wait: '1s' },
  ),
  call('PATCH /app/lale/endpoint/books', { disabled: true }),
  publish(3, { eventType: 'invoice.paid', channels: ['books'] }, { wait: '1s' }),
  call(`POST ${POS}/secret/rotate`, { key: secret(3) }),
  publish(4, { eventType: 'order.paid' }, { answers: 503, key: 'the-order' }),
  call('POST /app/lale/msg', { eventType: 'stock.low', eventId: 'stock-1', payload: {} }),

  // The dump must not lead to a port that will be someone else's. These names resolve nowhere.
  call(`PATCH ${POS}`, { url: 'https://bob:pass@pos.example/pos' }),
  call('PATCH /app/lale/endpoint/books', { url: 'https://books.example/books' }),
  ...READS,
];

/** From the restored dump: all is still there, and what was under way carries on. */
export const AFTER_DUMP: Step[] = [
  ...READS,
  call('GET /app/lale', undefined, { token: '{{token1}}' }),
  call('GET /key', undefined, { token: '{{token1}}' }),
  call('POST /app/lale/token', { name: 'Back office' }, { key: 'the-token' }),
  publish(5, { eventType: 'order.paid' }, { key: 'the-order' }),
  call('POST /app/lale/msg', { eventType: 'stock.low', eventId: 'stock-1', payload: {} }),
  call(`PATCH ${POS}`, { url: 'http://bob:pass@{{receiver}}/pos' }, { answers: 200, wait: '1m' }),
  call('PATCH /app/lale/endpoint/books', { url: 'http://{{receiver}}/books' }),
  call('POST /app/lale/endpoint/books/activate'),
  call('POST /app/lale/endpoint/books/recover', { since: '2026-01-01T00:00:00Z' }, { wait: '1s' }),
  call('GET /background-task'),
  call(`POST ${POS}/test`),
  call(
    'POST /app/lale/hook/checkout/call',
    { payload: { cart: 1 } },
    { answers: { status: 200, body: { decision: 'deny', reason: 'Closed' } } },
  ),
  call('DELETE /app/lale/msg/order-1/content'),
  call('GET /app/lale/msg/order-1'),
  call('DELETE /app/lale'),
  call('GET /app/lale'),
];
