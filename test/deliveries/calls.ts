import type { DeliveryOut } from '@/api/schemas/delivery';
import type { createWorld } from '@/test/support/world';
import { runRetention } from '@/worker/tasks/upkeep';

export type World = Awaited<ReturnType<typeof createWorld>>;

type InApp = { appId: string };

/** Publishes through the API, and returns the message's id. */
export async function publish(world: World, { appId }: InApp, eventType = 'order.created', fields: object = {}) {
  return (await world.publish(eventType, { n: 1 }, { app: appId, ...fields })).id as string;
}

export function get(world: World, path: string) {
  return world.succeed('GET', path);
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

/** Every table of Teslim's or its queue's in which some row holds the text, as text or as bytes. */
export async function tablesHolding({ ctx: { db } }: World, text: string) {
  const tables = await db.sql<{ name: string }>(
    `select schemaname || '.' || tablename as name from pg_tables where schemaname like 'teslim%' order by 1`,
  );
  const holding = [];
  for (const { name } of tables) {
    const query = `select from ${name} row where strpos(row::text, $1) > 0 or strpos(row::text, $2) > 0 limit 1`;
    if ((await db.sql(query, [text, Buffer.from(text).toString('hex')])).length > 0) holding.push(name);
  }
  return holding;
}

export async function retain(world: World) {
  await runRetention(world.ctx);
  await world.settle();
}
