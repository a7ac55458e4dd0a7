import { get, latest } from '@/test/deliveries/calls';

export const handlerOf = (body: string) => `function handler(webhook) {\n${body};\nreturn webhook;\n}`;

export const setScript = (world, { path }, body: string, variables?: object) =>
  world.succeed('PATCH', `${path}/transformation`, { code: handlerOf(body), enabled: true, variables });

/** An endpoint whose handler runs `body`, from its second line, and then returns the webhook. */
export async function scripted(world, body: string, { variables, ...fields }: Record<string, unknown> = {}) {
  const endpoint = await world.endpoint({ format: 'payload', ...fields });
  await setScript(world, endpoint, body, variables);
  return endpoint;
}

/** Publishes JSON text, waits for what is due, and gives the newest delivery with its attempts. */
export async function deliver(world, endpoint, payload = '{"n":1}') {
  await world.succeed('POST', `/app/${endpoint.appId}/msg`, `{"eventType":"order.created","payload":${payload}}`);
  await world.settle();
  const { path } = await latest(world, endpoint, 'kind=message');
  const delivery = await get(world, path);
  return { ...delivery, path, requestPath: `${path}/attempt/${delivery.attempts.at(-1)?.id}/request` };
}
