import { expect } from 'vitest';
import type { Answers } from '@/test/support/receiver';
import type { World } from '@/test/support/world';

export const ALLOW = { status: 200, body: { decision: 'allow' } };

/** A gate named `order.accept` at a receiver of its own. */
export async function addHook(world: World, answers: Answers, fields: object = {}) {
  const app = await world.app({ policy: 'standard' });
  const endpoint = await world.endpoint({ app: app.id, answers });
  const path = `/app/${app.id}/hook/order.accept`;
  const { status } = await world.api('PUT', path, {
    endpointId: endpoint.id,
    kind: 'gate',
    failMode: 'closed',
    ...fields,
  });
  expect(status).toBe(201);
  return {
    endpoint,
    path,
    call: async (payload: object = {}) => (await world.api('POST', `${path}/call`, { payload })).body,
    health: async () => (await world.api('GET', endpoint.path)).body.health,
    decisions: async (query = '') => (await world.api('GET', `/app/${app.id}/hook-decision${query}`)).body,
  };
}
