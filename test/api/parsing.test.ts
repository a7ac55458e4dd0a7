import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { RawJson, stringifyJson } from '@/client/raw-json';
import { readPage } from '@/lib/base/db/paging';
import { Refusal } from '@/lib/base/errors';
import { checkPayload, parseKeepingPayloads } from '@/lib/engine/publish/extract-payload';

const SEEDED = { seed: 20_260_101, numRuns: 300 };
const BATCH = ['messages', '*', 'payload'];

const space = fc.constantFrom('', '', ' ', '\r\n', '\t ');
const awkward = [
  '"payload"',
  '"\\\\"',
  '"\\""',
  '"\\\\\\"}"',
  '"],:{"',
  '"\\u003cİğ 😊\u2028"',
  '"\\ud800\\u0000"',
  '""',
];
const string = fc.oneof(
  fc.constantFrom(...awkward),
  fc.string({ unit: 'grapheme' }).map((text) => JSON.stringify(text)),
);
const spaced = (text) => fc.tuple(space, text, space).map((parts) => parts.join(''));

/** JSON text in spellings that `JSON.stringify` never writes. */
const { value: jsonText } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom('9007199254740993', '1.10', '-0', '1E+400', 'true', 'null'),
    string,
    fc.array(spaced(tie('value')), { maxLength: 4 }).map((items) => `[${items.join(',')}]`),
    fc
      .array(fc.tuple(spaced(string), spaced(tie('value'))), { maxLength: 4 })
      .map((members) => `{${members.map((member) => member.join(':')).join(',')}}`),
  ),
}));

const message = fc
  .tuple(jsonText, space, space, fc.constantFrom('"payload"', '"p\\u0061yload"'), jsonText, fc.boolean())
  .map(([payload, before, after, key, other, first]) => {
    const members = [`${key}${before}:${before}${payload}${after}`, `"other":${other}`];
    return {
      text: `{${(first ? members : members.reverse()).join(',')}}`,
      parsed: { payload: new RawJson(payload), other: JSON.parse(other) },
    };
  });

function outcomeOf(parse) {
  try {
    return { value: parse() };
  } catch (error) {
    return { error };
  }
}

describe('extracting payloads', () => {
  test('keeps each payload in its very bytes, and parses the rest', () => {
    fc.assert(
      fc.property(fc.array(message, { maxLength: 4 }), (messages) => {
        for (const { text, parsed } of messages) expect(parseKeepingPayloads(text, ['payload'])).toEqual(parsed);
        const batch = `{"messages":[${messages.map(({ text }) => text).join(' , ')}]}`;
        expect(parseKeepingPayloads(batch, BATCH)).toEqual({ messages: messages.map(({ parsed }) => parsed) });
      }),
      SEEDED,
    );
  });

  test('accepts a damaged document exactly when JSON.parse does, with the same meaning', () => {
    const damage = fc.tuple(fc.nat(), fc.nat(3), fc.constantFrom(...'"\\,:{}[] 0x\u00a0\ufeff\0', '', '//'));
    fc.assert(
      fc.property(message, damage, ({ text }, [position, removed, inserted]) => {
        const at = position % text.length;
        const damaged = text.slice(0, at) + inserted + text.slice(at + removed);
        const ours = outcomeOf(() => parseKeepingPayloads(damaged, ['payload']));
        const reference = outcomeOf(() => JSON.parse(damaged));
        if (reference.error) return void expect(ours.error).toBeInstanceOf(Refusal);
        const { payload } = ours.value;
        expect(payload ? { ...ours.value, payload: JSON.parse(payload.text) } : ours.value).toEqual(reference.value);
      }),
      { ...SEEDED, numRuns: 3000 },
    );
  });

  test('takes the last of two payloads, as JSON.parse does', () => {
    expect(parseKeepingPayloads('{"payload":1,"payload":2.0}', ['payload'])).toEqual({ payload: new RawJson('2.0') });
  });

  test('says where a mistake is, and does not quote it', () => {
    const parse = () => parseKeepingPayloads('{\n  "secret": whsec_abc\n}');
    expect(parse).toThrow(/^is not valid JSON: invalid symbol at line 2, column 13$/);
  });

  test('counts depth by brackets, not by what strings hold', () => {
    const nested = (depth) => `${'['.repeat(depth)}"[[[["${']'.repeat(depth)}`;
    expect(() => checkPayload(nested(128), [])).not.toThrow();
    expect(() => checkPayload(nested(129), [])).toThrow('nested more than 128 deep');
    expect(() => checkPayload(`1,${nested(200_000)}`, [])).toThrow(Refusal);
  });

  test('splices kept text into an answer', () => {
    fc.assert(
      fc.property(jsonText, fc.jsonValue(), (raw, plain) => {
        const text = stringifyJson({ a: [new RawJson(raw)], absent: undefined, b: plain });
        expect(text).toBe(`{"a":[${raw}],"b":${JSON.stringify(plain)}}`);
      }),
      SEEDED,
    );
  });
});

describe('iterators', () => {
  const pageOf = (keys, request) =>
    readPage(request, String, async ({ order, past: { gt, lt }, take }) => {
      const rest = keys.filter((key) => (gt === undefined || key > gt) && (lt === undefined || key < lt)).sort();
      return (order === 'asc' ? rest : rest.reverse()).slice(0, take);
    });
  const key = fc.oneof(fc.string({ minLength: 1 }), fc.constantFrom('-a', 'next_a', 'prev_a'));

  test('walk every row once going on, and the same rows going back', async () => {
    const order = fc.constantFrom('ascending', 'descending');
    await fc.assert(
      fc.asyncProperty(
        fc.uniqueArray(key, { minLength: 1 }),
        fc.integer({ min: 1, max: 5 }),
        order,
        async (keys, limit, order) => {
          const expected = order === 'ascending' ? keys.toSorted() : keys.toSorted().reverse();
          let page = await pageOf(keys, { limit, order });
          const forward = [...page.data];
          while (!page.done) {
            page = await pageOf(keys, { limit, order, iterator: page.iterator });
            expect(page.data).not.toEqual([]);
            forward.push(...page.data);
          }
          const back = [...page.data];
          do {
            page = await pageOf(keys, { limit, order, iterator: page.prevIterator });
            back.unshift(...page.data);
          } while (!page.done);
          expect([forward, back]).toEqual([expected, expected]);
        },
      ),
      SEEDED,
    );
  });

  test('keep their place on an empty page, so that newer rows are found later', async () => {
    const { prevIterator } = await pageOf(['a', 'b'], { limit: 5 });
    const nothingNew = await pageOf(['a', 'b'], { limit: 5, iterator: prevIterator });
    expect(nothingNew.data).toEqual([]);
    expect((await pageOf(['a', 'b', 'c', 'd'], { limit: 5, iterator: nothingNew.prevIterator })).data).toEqual([
      'd',
      'c',
    ]);
  });
});
