import { readFileSync } from 'node:fs';
import { createLink } from '@/lib/accounts/links';
import { PRESETS } from '@/policy/presets';
import { ANONYMOUS, make, PASSWORD, tokenOf } from '@/test/access/calls';
import { addPerson } from '@/test/support/people';

const APP = '/app/{app_id}';
const ENDPOINT = `${APP}/endpoint/{endpoint_id}`;
const OPERATIONAL = '/operational-webhook/endpoint';

/** Each of these is sent as a secret, a payload or a search text, and must be in no entry. */
export const UNTOLD = ['s3cret', PASSWORD, 'PRIVATE KEY'];

const pem = (name: string) => readFileSync(`test/send/certificates/${name}.pem`, 'utf8');
const hook = (own) => ({ endpointId: own.endpoints.healthy.id, kind: 'action', failMode: 'closed' });
const healthy = (own) => ({ endpoint_id: own.endpoints.healthy.id });
const since = (world) => new Date(world.clock.now() - 3_600_000);
const endpoint = (own, path: string) => ({
  url: `${own.endpoints.healthy.url.replace('//', '//bob:s3cret@')}/${path}`,
  headers: { 'x-api-key': `s3cret ${path}` },
});

async function firstDelivery(world, own, status: string) {
  const { data } = await world.succeed('GET', `${own.path}/delivery?status=${status}`);
  const { id, msgId, endpointId } = data.find(({ kind }) => kind === 'message');
  return { delivery_id: id, msg_id: msgId, endpoint_id: endpointId };
}

/** At an endpoint of its own, since one recovery runs at a time. */
async function replay(world, own) {
  const { id } = await make(world, `${own.path}/endpoint`, { url: own.endpoints.healthy.url });
  return { params: { endpoint_id: id }, body: { since: since(world) } };
}

const invited = async (world, own, email: string) =>
  tokenOf((await make(world, `${own.path}/invitation`, { email })).url);

/**
 * What makes each audited call succeed and change something, where furnished ids and an empty body do not: any of
 * `params`, `query`, `body` and `as`. They are called in the order of the OpenAPI document, and each DELETE at the end.
 */
export const CALLS = {
  'POST /app': () => ({ body: { name: 'Second' } }),
  [`PUT ${APP}`]: () => ({ body: { name: 'Replaced', metadata: { token: 's3cret' } } }),
  [`PATCH ${APP}`]: () => ({ body: { name: 'Patched' } }),
  [`POST ${APP}/endpoint`]: (_, own) => ({ body: endpoint(own, 'new') }),
  [`PUT ${ENDPOINT}`]: (_, own) => ({ body: { ...endpoint(own, 'put'), url: own.endpoints.failing.url } }),
  [`PATCH ${ENDPOINT}`]: () => ({ body: { description: 'Till', headers: { 'x-key': 's3cret' } } }),
  [`PUT ${ENDPOINT}/headers`]: () => ({ body: { headers: { 'x-key': 's3cret 2' } } }),
  [`PATCH ${ENDPOINT}/headers`]: () => ({ body: { headers: { 'x-key': 's3cret 3' } } }),
  [`POST ${ENDPOINT}/test`]: () => ({ body: { payload: { card: 's3cret' } } }),
  [`POST ${ENDPOINT}/send-example`]: () => ({ body: { eventType: 'order.created' } }),
  [`POST ${ENDPOINT}/activate`]: (_, own) => ({ params: { endpoint_id: own.endpoints.disabled.id } }),
  [`PUT ${ENDPOINT}/tls`]: (_, own) => ({ params: own.secure, body: { ca: pem('valid') } }),
  [`PATCH ${ENDPOINT}/tls`]: (_, own) => ({
    params: own.secure,
    body: { certificate: pem('valid'), privateKey: pem('key') },
  }),
  [`DELETE ${ENDPOINT}/tls`]: (_, own) => ({ params: own.secure }),
  [`PUT ${ENDPOINT}/oauth`]: (_, own) => ({
    body: { tokenUrl: own.endpoints.healthy.url, clientId: 'till', clientSecret: 's3cret' },
  }),
  [`GET ${ENDPOINT}/transformation`]: () => ({ query: '?with_variables=true' }),
  [`PATCH ${ENDPOINT}/transformation`]: () => ({
    body: { code: 'function handler(webhook) { return webhook; } // s3cret', variables: { token: 's3cret' } },
  }),
  async [`POST ${ENDPOINT}/preview`](world, own) {
    await world.succeed('PATCH', `${own.endpoints.healthy.path}/transformation`, { variables: { token: 's3cret 4' } });
    const code = 'function handler(webhook) { return webhook; } // s3cret';
    return { params: healthy(own), body: { eventType: 'order.created', payload: { card: 's3cret' }, code } };
  },
  'PUT /branding': () => ({ body: { name: 'Acme' } }),
  'PUT /hold': () => ({ body: { reason: 'A bad deploy' } }),
  [`PUT ${APP}/hold`]: () => ({ body: { reason: 'A bad deploy' } }),
  'POST /retraction': () => ({ body: { q: 's3cret', tag: 's3cret', erase: true } }),
  async [`POST ${APP}/msg/bulk-expunge`](world, own) {
    return { body: { ids: [(await world.publish('order.created', { card: 's3cret' }, { app: own.app })).id] } };
  },
  [`POST ${ENDPOINT}/recover`]: (world, own) => ({ params: healthy(own), body: { since: since(world), q: 's3cret' } }),
  [`POST ${ENDPOINT}/replay-missing`]: replay,
  [`POST ${ENDPOINT}/bulk-replay`]: replay,
  [`POST ${APP}/delivery/{delivery_id}/redeliver`]: async (world, own) => ({
    params: await firstDelivery(world, own, 'succeeded'),
  }),
  [`GET ${APP}/delivery/{delivery_id}/attempt/{attempt_id}/request`]: () => ({ query: '?repeatable=true' }),
  async 'DELETE /unstored-message/{unstored_id}'(world, own) {
    await world.ctx.db.sql(`select teslim.publish($1, 'order.created', '{"card":"s3cret"}')`, [own.app.id]);
    const [{ id }] = await world.ctx.db.sql(
      `update teslim.outbox set refused = true, failed_at = now() where kind = 'message' and app_id = $1 returning id`,
      [own.app.id],
    );
    return { params: { unstored_id: id } };
  },
  'POST /event-type': () => ({ body: { name: 'order.paid', description: 'Paid' } }),
  'PUT /event-type/{event_type_name}': () => ({
    body: { description: 'Placed', schemas: { 1: { examples: [{ card: 's3cret' }] } } },
  }),
  'PATCH /event-type/{event_type_name}': () => ({ body: { deprecated: true } }),
  'POST /import/event-type': () => ({ body: { name: 'order.moved', description: 'Moved' } }),
  'POST /event-type/import/openapi': () => ({
    body: {
      specRaw: 'webhooks: {order.sent: {post: {requestBody: {content: {application/json: {example: s3cret}}}}}}',
    },
  }),
  'PUT /catalog/settings': () => ({ body: { public: true } }),
  async 'DELETE /catalog/warning/{warning_id}'(world) {
    await world.ctx.db.sql(
      `insert into teslim.catalog_warning values ('1', 'order.craeted', 'no-event-type', '{}', 1, now(), now(), '', '')`,
    );
  },
  'PUT /policy/{name}': () => ({ body: PRESETS.standard }),
  async 'DELETE /policy/{name}'(world) {
    await world.succeed('PUT', '/policy/spare', PRESETS.standard);
    return { params: { name: 'spare' } };
  },
  [`POST ${APP}/hook`]: (_, own) => ({ body: { ...hook(own), name: 'print' } }),
  [`PUT ${APP}/hook/{name}`]: (_, own) => ({ body: hook(own) }),
  [`PATCH ${APP}/hook/{name}`]: () => ({ body: { timeout: '2s' } }),
  ...Object.fromEntries(
    [APP, ''].flatMap((owner) => [
      [
        `POST ${owner}/alert-channel`,
        (_, own) => ({ body: { kind: 'slack', url: `${own.endpoints.healthy.url}/s3cret` } }),
      ],
      [
        `PATCH ${owner}/alert-channel/{channel_id}`,
        (_, own) => ({ body: { url: `${own.endpoints.healthy.url}/s3cret2` } }),
      ],
    ]),
  ),
  [`POST ${OPERATIONAL}`]: (_, own) => ({ body: endpoint(own, 'new') }),
  [`PUT ${OPERATIONAL}/{endpoint_id}`]: (_, own) => ({ body: endpoint(own, 'put') }),
  [`PATCH ${OPERATIONAL}/{endpoint_id}`]: () => ({ body: { description: 'Billing' } }),
  [`PUT ${OPERATIONAL}/{endpoint_id}/headers`]: () => ({ body: { headers: { 'x-key': 's3cret' } } }),
  'POST /key': () => ({ body: { name: 'Orders', scopes: ['publish'] } }),
  async 'POST /key/{key_id}/keep'(world) {
    const maker = await make(world, '/key', { name: 'Maker' });
    const made = await make(world, '/key', { name: 'Made' }, { token: maker.token });
    return { params: { key_id: maker.id }, body: { keep: [made.id] } };
  },
  [`POST ${APP}/token`]: () => ({ body: { name: 'Script' } }),
  [`PATCH ${APP}/member/{user_id}`]: () => ({ body: { role: 'read-only' } }),
  [`POST ${APP}/invitation`]: () => ({ body: { email: 'guest@example.com' } }),
  'POST /invitation': () => ({ body: { email: 'guest@example.com', readOnly: true } }),
  [`DELETE /auth${APP}/portal-link/{portal_link_id}`]: async (world, own) => {
    await make(world, `/auth/app-portal-access/${own.app.id}`, {});
    return { params: { portal_link_id: (await world.succeed('GET', `/auth${own.path}/portal-link`)).data[0].id } };
  },
  'PATCH /user/{user_id}': async (world) => ({
    params: { user_id: (await addPerson(world, 'operator')).id },
    body: { readOnly: true },
  }),
  'POST /user/{user_id}/demote': async (world) => ({ params: { user_id: (await addPerson(world, 'operator')).id } }),
  'PUT /me/password': async (world) => ({ as: (await addPerson(world, null)).as, body: { password: PASSWORD } }),
  'POST /auth/logout': async (world) => ({ as: (await addPerson(world, null)).as }),
  'POST /auth/sign-up'(world) {
    world.ctx.settings.signup = 'open';
    return { as: ANONYMOUS, body: { email: 'stranger@example.com', password: PASSWORD } };
  },
  'POST /auth/invitation/sign-up': async (world, own) => ({
    as: ANONYMOUS,
    body: { token: await invited(world, own, 'new@example.com'), password: PASSWORD },
  }),
  async 'POST /auth/invitation/accept'(world, own) {
    const { as, email } = await addPerson(world, null);
    return { as, body: { token: await invited(world, own, email) } };
  },
  async 'POST /auth/reset'({ ctx, url }) {
    const draft = { purpose: 'reset', userId: (await addPerson({ ctx, url }, null)).id };
    const link = await createLink(ctx.db.prisma, draft, ctx.clock.now(), url);
    return { as: ANONYMOUS, body: { token: tokenOf(link.url), password: PASSWORD } };
  },
  'POST /admin/operator': () => ({ body: { email: 'root@example.com', password: PASSWORD } }),
  'POST /admin/recover': (world) => ({ body: { since: since(world) } }),
  'POST /admin/retention': () => ({ body: { retention: '40d' } }),
  'POST /admin/audit-retention': () => ({ body: { retention: '800d' } }),
};
