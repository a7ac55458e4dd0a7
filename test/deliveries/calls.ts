import { expect } from 'vitest';
import type { DeliveryOut } from '@/api/schemas/delivery';
import type { World } from '@/test/support/world';

type InApp = { appId: string };

/** Publishes through the API, and returns the message's id. */
export async function publish(world: World, { appId }: InApp, eventType = 'order.created', fields: object = {}) {
  const { status, body } = await world.api('POST', `/app/${appId}/msg`, { eventType, payload: { n: 1 }, ...fields });
  expect(status).toBe(202);
  return body.id as string;
}

export async function publishMany(world: World, { appId }: InApp, count: number, eventType = 'order.created') {
  for (let done = 0; done < count; done += 1000) {
    const length = Math.min(1000, count - done);
    const messages = Array.from({ length }, (_, index) => ({ appId, eventType, payload: { n: done + index } }));
    expect((await world.api('POST', '/msg/batch', { messages })).status).toBe(202);
  }
}

export async function get(world: World, path: string) {
  const { status, body } = await world.api('GET', path);
  expect(status, JSON.stringify(body)).toBe(200);
  return body;
}

export async function list(world: World, { appId }: InApp, query = '') {
  return (await get(world, `/app/${appId}/delivery?${query}`)).data as DeliveryOut[];
}

export async function latest(world: World, inApp: InApp, query = '') {
  const [delivery] = await list(world, inApp, query);
  if (!delivery) throw new Error(`No delivery matches "${query}".`);
  return { ...delivery, path: `/app/${inApp.appId}/delivery/${delivery.id}` };
}

export function minutesFromNow(world: World, minutes: number) {
  return new Date(world.ctx.clock.now() + minutes * 60_000).toISOString();
}
