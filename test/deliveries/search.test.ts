import fc from 'fast-check';
import { expect } from 'vitest';
import { packId } from '@/lib/base/ids';
import { fold } from '@/policy/fold';
import { searchFor } from '@/policy/search';
import { seedDeliveries } from '@/test/support/seed';
import { test } from '@/test/support/world';
import { get, list, publish } from './calls';

const escaped = (json: string) =>
  json.replace(/[^ -~]|[<&/]/g, (unit) =>
    unit === '/' ? '\\/' : `\\u${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`,
  );

const SAME = [
  ['İstanbul', 'istanbul', 'ISTANBUL', 'ıstanbul'],
  ['ÜSKÜDAR', 'üsküdar', 'üsküdar'.normalize('NFD')],
  ['Kadıköy', 'KADIKÖY'],
  ['Straße', 'STRASSE', 'STRAẞE'],
  ['οδός', 'ΟΔΟΣ', 'οδόσ'],
  ['Москва', 'МОСКВА'],
  ['𐐀𐐁 a/b&c', '𐐨𐐩 A/B&C'],
  ['say "hi" C:\\new', 'SAY "HI" c:\\NEW'],
];

test('case never matters, in any script, however the JSON spells a letter', async ({ world }) => {
  const endpoint = await world.endpoint();
  for (const [index, spellings] of SAME.entries()) {
    for (const json of spellings.map((place) => JSON.stringify({ place }))) {
      for (const rawPayload of [json, escaped(json)])
        await publish(world, endpoint, `t${index}`, { payload: {}, transformationsParams: { rawPayload } });
    }
  }
  for (const [index, spellings] of SAME.entries()) {
    for (const q of spellings) {
      const types = (await list(world, endpoint, `q=${encodeURIComponent(q)}`)).map((row) => row.eventType);
      expect(types, q).toEqual(Array(spellings.length * 2).fill(`t${index}`));
    }
  }
  // Neither the digits of an escape nor a letter without its marks is the letter.
  for (const q of ['0131', 'uskudar']) expect(await list(world, endpoint, `q=${q}`), q).toEqual([]);
});

test('every letter folds as its capital and its small form do', () => {
  const differing = [];
  for (let code = 0; code < 0x20000; code++) {
    const letter = String.fromCodePoint(code);
    const forms = [letter.toUpperCase(), letter.toLowerCase(), letter.normalize('NFD')].filter(
      (form) => form !== letter,
    );
    if (forms.some((form) => fold(form) !== fold(letter))) differing.push(code.toString(16));
  }
  expect(differing).toEqual([]);
});

test('any lines copied from a formatted payload find it', async () => {
  await fc.assert(
    fc.asyncProperty(fc.jsonValue({ stringUnit: 'grapheme' }), fc.nat(), fc.nat(4), async (value, from, more) => {
      const lines = escaped(JSON.stringify(value, null, 2).replaceAll('\n', '~~~')).split('~~~');
      // A one-line box makes a space of each line break.
      const copied = lines.splice(from % lines.length, more + 1).join(' ');
      expect(await searchFor(copied.trim(), async () => {}, 3)(JSON.stringify(value))).toBe(true);
    }),
    { seed: 12, numRuns: 300 },
  );
});

// Each of these takes minutes where the work is quadratic, which is past the test's limit.
test('a search reads long runs of one letter, of marks, of spaces and of escapes in one pass', async ({ world }) => {
  const endpoint = await world.endpoint();
  const runs = ['A', '\u0301\u0316', ' ', '\\u0041'].map((unit) => unit.repeat(1_000_000 / Buffer.byteLength(unit)));
  for (const run of runs)
    await publish(world, endpoint, 'long', { payload: {}, transformationsParams: { rawPayload: `"a${run}"` } });
  const counts = [];
  for (const q of ['a'.repeat(250), `${'a'.repeat(250)}b`, `b${'a'.repeat(255)}`])
    counts.push((await list(world, endpoint, `q=${q}`)).length);
  expect(counts).toEqual([2, 0, 0]);
});

test('a search finds an eventId, a part of one, and a payload that holds the same text', async ({ world }) => {
  const endpoint = await world.endpoint();
  await publish(world, endpoint, 'holds', { payload: { order: 4711 } });
  const named = await publish(world, endpoint, 'named', { eventId: '4711' });
  await publish(world, endpoint, 'part', { eventId: 'Order-77123' });
  await publish(world, endpoint, 'receipt', { payload: { of: named } });
  const found = async (q: string) => {
    const { data, messages } = await get(world, `/app/${endpoint.appId}/delivery?q=${q}`);
    return [data, messages].map((rows) => rows.map((row) => row.eventType).join(' '));
  };
  expect(await found('4711')).toEqual(['named holds', 'named']);
  expect(await found('order-771')).toEqual(['part', '']);
  expect(await found(named)).toEqual(['receipt named', 'named']);
});

test('an id is found and counted by the first call however old it is, and listed once', async ({ world }) => {
  const endpoint = await world.endpoint();
  const from = world.ctx.clock.now() - 1000;
  const [holder, named] = await seedDeliveries(world.ctx.db.sql, endpoint, { count: 20, from, status: 'dead' });
  await world.ctx.db.sql(`update teslim.message set payload = '"' || repeat('x', 1048574) || '"'`);
  await world.ctx.db.sql(`update teslim.message set payload = '"old-1"' where id = md5($1::uuid::text)`, [
    packId('dlv', holder),
  ]);
  await world.ctx.db.sql(`update teslim.message set event_id = 'old-1' where id = md5($1::uuid::text)`, [
    packId('dlv', named),
  ]);
  const path = `/app/${endpoint.appId}/delivery?q=old-1`;

  const first = await get(world, path);
  expect(first).toMatchObject({ data: [{ id: named }], done: false });
  expect(await get(world, `${path}&iterator=${first.iterator}`)).toMatchObject({ data: [{ id: holder }], done: true });
  expect((await get(world, `${endpoint.path}/missed?q=old-1`)).missed).toMatchObject({ count: 1, exact: false });
});

test('text that was copied from an envelope finds its message, and a field name alone finds none', async ({
  world,
}) => {
  const endpoint = await world.endpoint({ format: 'envelope' });
  await publish(world, endpoint, 'stock.low', { payload: { left: 2 } });
  await publish(world, endpoint, 'order.created', { payload: { k: 'v' } });
  await world.settle();
  const { id, timestamp } = JSON.parse(endpoint.requests.find(({ body }) => body.includes('order.created')).body);
  const typesFor = async (q) => (await list(world, endpoint, `q=${encodeURIComponent(q)}`)).map((row) => row.eventType);
  for (const q of [
    `"id": "${id}"`,
    `"type": "order.created",\n  "timestamp": "${timestamp}"`,
    '"data": { "k": "v" }',
  ]) {
    expect(await typesFor(q), q).toEqual(['order.created']);
  }
  expect(await typesFor('timestamp')).toEqual([]);
});

test('a text that is searched in pieces gives what it gives whole, and lets other work run', async () => {
  const letters = fc.constantFrom(
    'a',
    'b',
    'İ',
    'ß',
    'ü',
    'u\u0308',
    '𐐀',
    '한',
    '\u1112\u1161',
    ' ',
    '  ',
    ',',
    ':',
    '"',
    '\\',
    '\n',
  );
  const words = fc.array(letters, { maxLength: 30, size: 'max' });
  let pauses = 0;
  const pause = async () => pauses++;
  await fc.assert(
    fc.asyncProperty(words, fc.nat(20), fc.nat(20), fc.boolean(), async (parts, from, other, escapes) => {
      const json = JSON.stringify({ text: parts.join('') }, null, 1);
      const typed = [...parts.slice(from, from + 3), ...parts.slice(other, other + 1)].join('');
      const search = (length) => searchFor(typed, pause, length)(escapes ? escaped(json.replaceAll('\n', ' ')) : json);
      expect(await search(1)).toBe(await search(10_000));
    }),
    { seed: 11, numRuns: 3000 },
  );
  expect(pauses).toBeGreaterThan(3000);
});
