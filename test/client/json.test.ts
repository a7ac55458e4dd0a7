import { expect, test, vi } from 'vitest';
import { errorOf } from '@/client/api-error';
import { RawJson } from '@/client/index';
import { stringifyJson } from '@/client/raw-json';

test('a payload is written as JSON.stringify would', () => {
  const keyed = { toJSON: (key) => `at ${key}` };
  const value = {
    boxed: [Object('ab'), Object(3), Object(true)],
    absent: { toJSON() {} },
    nulls: [{ toJSON() {} }, undefined, NaN, Symbol(), new Date(NaN)],
    keyed,
    inList: [keyed],
    bytes: Buffer.from('a'),
    bare: Object.create(null),
    native: JSON.rawJSON?.('1.10'),
  };
  expect(stringifyJson(value)).toBe(JSON.stringify(value));
});

test('what toJSON gives may hold a bigint or a RawJson', () => {
  const order = { toJSON: () => ({ id: 9007199254740993n, total: new RawJson('1.10') }) };
  expect(stringifyJson(order)).toBe('{"id":9007199254740993,"total":1.10}');
});

test('a payload that holds itself is refused for that', () => {
  const order = { lines: [] };
  order.lines.push({ order });
  expect(() => stringifyJson(order)).toThrow('holds itself');
});

test('a RawJson is one value, so its text cannot name another application or add a row', () => {
  for (const text of ['1,"appId":"other"', '1},{"appId":"other","payload":2', '{"a":"cut', '', undefined, 7, ['1']])
    expect(() => new RawJson(text)).toThrow('one JSON value');
});

test('a second copy of the package knows the first one’s RawJson and ApiError', async () => {
  vi.resetModules();
  const other = await import('@/client/index');
  expect(other.RawJson).not.toBe(RawJson);
  expect(stringifyJson([new other.RawJson('1.10'), { text: '2' }])).toBe('[1.10,{"text":"2"}]');
  expect([errorOf(404, ''), new Error(), null].map((each) => each instanceof other.ApiError)).toEqual([
    true,
    false,
    false,
  ]);
});
