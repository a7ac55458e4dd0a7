import { expect } from 'vitest';
import { searchForWhole } from '@/policy/search-address';
import { test } from '@/test/support/world';
import { idsIn, retract } from './calls';

test.for([
  ['ali@example.com', '"Ali@Example.com"', true],
  ['ali@example.com', '"ali\\u0040example.com"', true],
  ['ali@example.com', '"Write to ali@example.com. Or call."', true],
  ['ali@example.com', '"Ali\\nali@example.com"', true],
  ['ali@example.com', '"{\\"to\\":\\"Ali\\\\nali@example.com\\"}"', true],
  ['ali@example.com', 'user-ali@example.com-7', true],
  ['ali@example.com', '"ali@example.com.pdf"', true],
  ['ali@example.com', '"请联系ali@example.com"', true],
  ['ali@example.com', '"/in?next=%2Fme%3Fto%3Dali%2540example.com"', true],
  ['ali+shop@example.com', '"/stop?to=ali%2Bshop%40example.com"', true],
  ['ali%40example.com', '"ali@example.com"', true],
  ['ali@example.com', '["vali@example.com","ali@example.com"]', true],
  ['ali@example.com', '"vali@example.com"', false],
  ['ali@example.com', '"mehmet.ali@example.com"', false],
  ['ali@example.com', '"ali@example.com.tr"', false],
  ['ali@example.co', '"ali@example.com"', false],
  ['a.li@example.com', '"a-li@example.com a.li"', false],
  ['@example.com', '"vali@example.com.tr"', true],
  ['order 12', '"Reorder 123"', true],
] as const)('%s in %s: %s', async ([typed, text, found]) => {
  expect(await searchForWhole(typed, async () => {})(text)).toBe(found);
});

test('erasing one person’s address takes the links that hold it, and nobody else’s messages', async ({ world }) => {
  const endpoint = await world.endpoint();
  await world.succeed('PUT', '/hold', { reason: 'An erasure' });
  await world.publish('a', { stop: 'https://shop.example/stop?to=ali%40example.com' });
  const others = [
    await world.publish('a', { to: 'vali@example.com' }),
    await world.publish('a', {}, { tags: ['ali@example.com.tr'] }),
  ];
  expect(await retract(world, { q: 'ali@example.com', erase: true })).toMatchObject({ matched: 1, stopped: 1 });
  await world.succeed('DELETE', '/hold');
  await world.settle();
  expect(idsIn(endpoint).sort()).toEqual(others.map(({ id }) => id).sort());
});
