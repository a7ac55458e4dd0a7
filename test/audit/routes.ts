import { expect } from 'vitest';
import { make } from '@/test/access/calls';
import { furnish } from '@/test/access/furnish';

export async function routesOf(world) {
  const { paths } = (await world.api('GET', '/openapi.json')).body;
  return Object.entries(paths).flatMap(([fullPath, methods]) =>
    Object.entries(methods).map(([verb, operation]) => {
      const [method, path] = [verb.toUpperCase(), fullPath.replace('/api/v1', '')];
      const { 'x-access': access, 'x-scopes': scopes, 'x-audit-action': action, 'x-no-audit': excuse } = operation;
      return { method, path, name: `${method} ${path}`, access, scopes, action, excuse };
    }),
  );
}

/** What `furnish` makes, and the same for the routes outside of any application. */
export async function furnishAll(world) {
  const own = await furnish(world, 'own');
  const { url } = own.endpoints.healthy;
  const headers = { 'x-tenant': 'operationalHeader77' };
  const operational = await make(world, '/operational-webhook/endpoint', { url: `${url}/operationalPath77`, headers });
  const channel = await make(world, '/alert-channel', { kind: 'slack', url: `${url}/operatorsSlack77` });
  const invitation = await make(world, '/invitation', { email: 'operator@own.example.com' });
  const secure = await make(world, `${own.path}/endpoint`, { url: url.replace('http:', 'https:'), paused: true });
  await world.settle();
  const [delivery] = (await world.succeed('GET', '/operational-webhook/delivery')).data;
  const { key } = await world.succeed('GET', `/operational-webhook/endpoint/${operational.id}/secret`);
  const outside = {
    '/operational-webhook': { endpoint_id: operational.id, delivery_id: delivery.id },
    '/alert-channel': { channel_id: channel.id },
    '/invitation': { invitation_id: invitation.id },
  };
  // Whoever may write sees these, and so may the audit log.
  const addresses = ['operationalPath77', 'a-long-path-', headers['x-tenant']];
  return {
    ...own,
    outside,
    addresses,
    secure: { endpoint_id: secure.id },
    secrets: [...own.secrets, key, 'operatorsSlack77'],
  };
}

export function pathOf(route, own, params = {}): string {
  const outside = Object.entries(own.outside).find(([start]) => route.path.startsWith(start))?.[1];
  const name = route.path.includes('/hook/') ? 'approve' : own.policy;
  const values = {
    ...own.ids,
    unstored_id: '1',
    warning_id: '1',
    event_type_name: 'order.created',
    name,
    ...outside,
    ...params,
  };
  return route.path.replace(
    /\{(\w+)\}/g,
    (_, each) => values[each] ?? expect.unreachable(`${route.name} needs a ${each}`),
  );
}

export const leaked = (text: string, words: string[]) => words.filter((word) => text.includes(word));

/** Every row of every table, as text. */
export async function readTables(world): Promise<Record<string, string>> {
  const { sql } = world.ctx.db;
  const tables = await sql(`select tablename as name from pg_tables where schemaname = 'teslim' order by 1`);
  const each = tables.map(
    ({ name }) => `(select string_agg(t::text, ' ' order by t::text) from teslim.${name} t) as "${name}"`,
  );
  return (await sql(`select ${each.join(', ')}`))[0];
}
