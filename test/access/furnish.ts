import { randomBytes } from 'node:crypto';
import { PRESETS } from '@/policy/presets';
import { addPerson } from '@/test/support/people';
import { make } from './calls';

/**
 * An application with one of everything, made through the API and the worker. `ids` fills any route's or page's
 * parameters, `secrets` is what read-only access must never see, and `marks` what another application must not.
 */
export async function furnish(world, name: string) {
  const secret = (what: string) => `${what}${randomBytes(8).toString('hex')}`;
  const [password, headerValue, slackPath, botToken] = [
    'password',
    'header',
    'slack',
    'AAbotTokenOfTheRightLength',
  ].map(secret);
  const policy = `${name}-policy`;
  await world.succeed('PUT', `/policy/${policy}`, PRESETS.muditapos);
  const app = await world.app({ name: `${name} Lokantaları ve Paket Servis Anonim Şirketi`, policy });
  const path = `/app/${app.id}`;
  const example = { orderId: 'ord_1', total: 12.5 };
  await world.succeed('PUT', '/event-type/order.created', {
    description: 'A guest placed an order.',
    schemas: { 1: { type: 'object', properties: { orderId: { type: 'string' } }, examples: [example] } },
    highlights: [{ label: 'Order', pointer: '/orderId' }],
  });

  const healthy = await world.endpoint({ app, description: 'Kitchen display' });
  const failing = await world.endpoint({ app, answers: [{ status: 502, body: '<h1>Bad gateway</h1>'.repeat(60) }] });
  const disabled = await world.endpoint({ app });
  const url = `${failing.url.replace('//', `//bob:${password}@`)}/webhooks/orders/${'a-long-path-'.repeat(8)}`;
  await world.succeed('PATCH', `${path}/endpoint/${failing.id}`, { url });
  await world.succeed('PUT', `${path}/endpoint/${failing.id}/headers`, {
    headers: { 'x-api-key': headerValue, 'x-tenant': name },
  });
  await world.succeed('PATCH', `${path}/endpoint/${disabled.id}`, { disabled: true });
  await world.succeed('PUT', `${path}/hook/approve`, { endpointId: healthy.id, kind: 'gate', failMode: 'open' });
  await make(world, `${path}/hook/approve/call`, { payload: example });

  const payloadMark = secret('order');
  const publish = () =>
    make(world, `${path}/msg`, { eventType: 'order.created', payload: { ...example, orderId: payloadMark } });
  await publish();
  await world.advance('3m');
  const recovery = await make(world, `${path}/endpoint/${failing.id}/recover`, {
    since: new Date(world.ctx.clock.now() - 3_600_000),
  });
  const retraction = await make(world, '/retraction', { appId: app.id, tag: 'wrong' });
  const message = await publish();
  await world.settle();

  const channel = await make(world, `${path}/alert-channel`, { kind: 'slack', url: `${healthy.url}/${slackPath}` });
  world.ctx.settings.telegramUrl = healthy.url;
  await make(world, `${path}/alert-channel`, { kind: 'telegram', botToken: `123456:${botToken}`, chatId: '42' });
  const token = await make(world, `${path}/token`, { name: 'Deploy script' });
  const invitation = await make(world, `${path}/invitation`, { email: `invited@${name}.example.com` });
  const member = await addPerson(world, 'developer', { app, email: `developer@${name}.example.com` });
  await make(world, `/auth/app-portal-access/${app.id}`, { sessionId: 'user-42' });
  const first = async (list: string) => (await world.api('GET', `${path}/${list}`)).body.data[0];
  const delivery = await first(`delivery?endpoint_id=${failing.id}&msg_id=${message.id}`);
  const attempt = await first(`attempt/msg/${message.id}?endpoint_id=${failing.id}`);

  const ids = {
    app_id: app.id,
    endpoint_id: failing.id,
    msg_id: message.id,
    delivery_id: delivery.id,
    attempt_id: attempt.id,
    recovery_id: recovery.id,
    retraction_id: retraction.id,
    task_id: recovery.id,
    channel_id: channel.id,
    token_id: token.id,
    key_id: (await make(world, '/key', { name: 'Backend' })).id,
    invitation_id: invitation.id,
    portal_link_id: (await world.succeed('GET', `/auth${path}/portal-link`)).data[0].id,
    user_id: member.id,
  };
  return {
    app,
    path,
    policy,
    member,
    token: token.token,
    invitationUrl: invitation.url,
    endpoints: { healthy, failing, disabled },
    ids,
    marks: [...Object.values(ids), healthy.id, payloadMark, member.email],
    secrets: [
      password,
      btoa(`bob:${password}`),
      headerValue,
      slackPath,
      botToken,
      token.token,
      failing.secret,
      healthy.secret,
    ],
  };
}
