import { expect, test } from 'vitest';
import { callScript } from '@/lib/engine/send/scripts/queue';
import { mayRunAt, paidUntilAfter, SCRIPT_LIMIT_MS } from '@/policy/script';
import { handlerOf } from './fixture';

let applications = 0;

function call(body: string, payload = '{}', appId = `sandbox-${applications++}`, id = appId) {
  return callScript({ appId, id, code: handlerOf(body) }, { head: '{}', payload });
}

const made = async (body: string, payload?: string) => JSON.parse((await call(body, payload)).payload);

test('a script finds no way out, and nothing of an earlier call, not even its own', async () => {
  const names = ['fetch', 'require', 'process', 'std', 'os', 'setTimeout', 'WebAssembly', 'left'];
  const look = `webhook.payload = [${names.map((name) => `typeof ${name}`)}, typeof {}.left, Math.random()]`;
  const code = `${look}; left = 1; Object.prototype.left = 1; JSON.parse = null`;
  const [first, second] = await Promise.all([1, 2].map(() => call(code, '{}', 'sandbox-one')));
  for (const { payload } of [first, second])
    expect(new Set(JSON.parse(payload).slice(0, -1))).toEqual(new Set(['undefined']));
  expect(first.payload).not.toBe(second.payload);
});

test('a large integer is a BigInt, and is written whole wherever it ends up', async () => {
  const body = `const { id, text } = webhook.payload;
    webhook.payload = { id, next: id + 1n, kind: typeof id, label: 'no ' + id, inner: JSON.stringify([id]), text }`;
  expect((await call(body, '{"id": -12345678901234567890, "text": "\\" 12345678901234567890"}')).payload).toBe(
    '{"id":-12345678901234567890,"next":-12345678901234567889,"kind":"bigint","label":"no -12345678901234567890",' +
      '"inner":"[-12345678901234567890]","text":"\\" 12345678901234567890"}',
  );
});

test('a large integer stays whole in a header, and in a copy that is made through JSON', async () => {
  const body = `const copy = JSON.parse(JSON.stringify(webhook.payload));
    webhook.headers = { id: copy.id };
    webhook.payload = [copy, JSON.parse(copy.text, (_, value) => typeof value === 'bigint' ? value + 2n : value)]`;
  const payload = '{"id":9007199254740993,"safe":9007199254740991,"text":"[9007199254740993,0.1234567890123456]"}';
  expect(await call(body, payload)).toEqual({
    head: '{"headers":{"id":"9007199254740993"}}',
    payload: `[${payload},[9007199254740995,0.1234567890123456]]`,
  });
  expect((await call('JSON.parse("{9007199254740993:1}")')).message).toContain('SyntaxError');
});

test('every character passes through', async () => {
  const text = 'ğ\0😀\ud800\n\u2028';
  expect(await made('webhook.payload = [webhook.payload]', JSON.stringify(text))).toEqual([text]);
});

test.for([
  ['a loop that catches everything', 'for (;;) try { for (;;); } catch {}', 'time'],
  ['one built-in call that never returns', 'Array(2 ** 32 - 1).indexOf(1)', 'time'],
  ['a list that grows for ever', 'for (const all = []; ; ) all.push(new ArrayBuffer(1e6))', 'memory'],
  ['endless recursion', 'handler(webhook)', 'threw'],
  ['a throw of null', 'throw null', 'threw'],
])('after %s, other scripts work, and those that came with it too', async ([, body, fault]) => {
  const [bad, beside] = await Promise.all([call(body), made('webhook.payload = 1')]);
  expect([bad.fault, beside, await made('webhook.payload = 2')]).toEqual([fault, 1, 2]);
});

test('a script that needs more than the quick thread gives still gets its result, for a large payload too', async () => {
  const items = Array.from({ length: 8000 }, (_, id) => ({ id, name: `Adana kebap ${id}` }));
  const body =
    'for (const end = Date.now() + 40; Date.now() < end; ); webhook.payload = webhook.payload.map((item) => item.id)';
  expect(await made(body, JSON.stringify(items))).toEqual(items.map(({ id }) => id));
});

test('another application’s call does not wait for all of a busy one’s', async () => {
  const order = [];
  const busy = Array.from({ length: 300 }, () => call('', '{}', 'sandbox-busy').then(() => order.push('busy')));
  await Promise.all([...busy, call('').then(() => order.push('other'))]);
  expect(order.indexOf('other')).toBeLessThan(150);
});

test('an urgent call is answered at its deadline, even while it runs', async () => {
  const script = {
    appId: 'sandbox-late',
    id: null,
    code: handlerOf('for (const end = Date.now() + 100; Date.now() < end; )'),
  };
  const patience = { waitMs: 1, urgent: true };
  expect(await callScript(script, { head: '{}', payload: '1' }, patience)).toMatchObject({ fault: 'busy' });
});

test('scripts that run away get a tenth of the time, and those that end are never held back', () => {
  for (const [ranAway, share] of [
    [true, 0.1],
    [false, 1],
  ]) {
    let [now, paidUntil] = [0, 0];
    for (let calls = 0; calls < 1000; calls++) {
      now = Math.max(now, mayRunAt(paidUntil)) + SCRIPT_LIMIT_MS.slow;
      paidUntil = paidUntilAfter(paidUntil, now, { tookMs: SCRIPT_LIMIT_MS.slow, ranAway });
    }
    expect((1000 * SCRIPT_LIMIT_MS.slow) / now).toBeCloseTo(share, 2);
  }
});
