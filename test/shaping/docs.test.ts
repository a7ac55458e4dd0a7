import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { MAX_FILTER_CONDITIONS, MAX_FILTER_DEPTH, MAX_FILTER_LENGTH } from '@/policy/payload-filter/compile';
import {
  MAX_SCRIPT_LENGTH,
  MAX_VARIABLE_LENGTH,
  MAX_VARIABLES,
  SCRIPT_LIMIT_MS,
  SCRIPT_MEMORY_BYTES,
} from '@/policy/script';
import { addShop, startTeslim } from '@/test/operations/installation';
import { test } from '@/test/support/world';

const page = readFileSync('docs/shaping.md', 'utf8');
const snippet = (language) => new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'ms').exec(page)[1];

test('the page’s filter and script work as it says, in the built command', async ({ world }) => {
  await world.stopWorkers();
  const teslim = await startTeslim('start', { DATABASE_URL: world.databaseUrl });
  const shop = await addShop(teslim, () => ({ format: 'payload', payloadFilter: JSON.parse(snippet('json')) }));
  const script = { code: snippet('js'), enabled: true, variables: { API_KEY: 'the-key' } };
  expect((await teslim.api('PATCH', '/app/shop/endpoint/main/transformation', script)).status).toBe(204);
  for (const id of [8, 7])
    await teslim.api('POST', '/app/shop/msg', { eventType: 'order.paid', payload: { id, store: { id }, total: 100 } });
  expect(await shop.nextRequest()).toMatchObject({
    path: '/hook/7',
    headers: { 'x-api-key': 'the-key' },
    body: '{"orderNo":7,"kind":"order.paid"}',
  });
  expect((await teslim.stop()).code).toBe(0);
});

test('the page’s limits are as the code has them', () => {
  const figures = [...page.split('## Limits')[1].matchAll(/\| ([\d,]+) +\|$/gm)];
  expect(figures.map(([, figure]) => Number(figure.replace(',', '')))).toEqual([
    ...[
      MAX_FILTER_LENGTH,
      MAX_FILTER_DEPTH,
      MAX_FILTER_CONDITIONS,
      MAX_SCRIPT_LENGTH,
      MAX_VARIABLES,
      MAX_VARIABLE_LENGTH,
    ],
    ...[SCRIPT_LIMIT_MS.slow, SCRIPT_MEMORY_BYTES / 2 ** 20],
  ]);
});
