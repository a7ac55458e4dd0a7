import { expect, onTestFinished } from 'vitest';
import { startSmtp } from '@/test/support/smtp';
import type { World } from '@/test/support/world';
import { type ChatKind, startChat } from './services';

export async function addSmtp(world: World) {
  const smtp = await startSmtp();
  onTestFinished(() => smtp.close());
  Object.assign(world.ctx.settings, { smtpUrl: smtp.url, mailFrom: 'teslim@example.com' });
  return smtp;
}

/** A channel to a mock of its service. With no application, it is the operator's. */
export async function addChat(world: World, appId: string | null, kind: ChatKind, fields: object = {}) {
  const chat = await startChat(kind);
  if (kind === 'telegram') world.ctx.settings.telegramUrl = chat.origin;
  const list = appId ? `/app/${appId}/alert-channel` : '/alert-channel';
  const { status, body } = await world.api('POST', list, { ...chat.destination, ...fields });
  expect(status).toBe(201);
  const path = `${list}/${body.id}`;
  return { ...chat, path, read: async () => (await world.api('GET', path)).body };
}

/** An endpoint at which each message is dead at once: İletiniz retries no 4xx. */
export async function rejectingEndpoint(world: World, name = 'Lale') {
  const app = await world.app({ policy: 'iletiniz', name });
  const endpoint = await world.endpoint({ app: app.id, answers: 404 });
  async function kill(payload: object = {}) {
    const message = await world.publish('order.created', payload, { app: app.id });
    await world.settle();
    return message;
  }
  return { ...endpoint, kill };
}

export function highlightOrders(world: World) {
  const highlights = [
    { label: 'Sipariş', pointer: '/id' },
    { label: 'Platform', pointer: '/source/platform' },
  ];
  return world.api('POST', '/event-type', { name: 'order.created', description: '', highlights });
}
