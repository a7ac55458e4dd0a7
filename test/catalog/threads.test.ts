import { expect, test } from 'vitest';
import { checkOnThread, schemaOf } from '@/lib/engine/publish/validation/queue';
import { COUNTS_PROCESSOR, within } from '@/lib/engine/publish/validation/time-limit';

test.runIf(COUNTS_PROCESSOR)('work is not charged for the time in which it has no core', () => {
  let tries = 0;
  // As on a busy machine, the wall's time passes and the thread's own does not.
  const work = () => (++tries === 1 ? Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0) : 'done');
  expect(within(50, work)).toBe('done');
});

test('while one application’s check runs away, another’s are answered, by the same schema', async () => {
  const schema = schemaOf('{"items":{"pattern":"^(a+)+$"}}');
  const order = [];
  const check = async (app, text) => {
    const breach = await checkOnThread(app, schema, JSON.stringify([text]), Infinity);
    order.push([app, breach?.reason, breach?.path]);
  };
  const runaway = check('slow', `${'a'.repeat(60)}!`);
  for (const text of ['a', 'b', 'aa']) await check('quick', text);
  await runaway;
  expect(order).toEqual([
    ['quick', undefined, undefined],
    ['quick', 'payload-breaks-rule', [0]],
    ['quick', undefined, undefined],
    ['slow', 'payload-check-too-slow', [0]],
  ]);
});

test('an application’s check does not wait for all that another has queued', async () => {
  const [schema, order] = [schemaOf('{}'), []];
  const apps = [...Array(200).fill('many'), 'one'];
  await Promise.all(apps.map((app) => checkOnThread(app, schema, '{}', Infinity).then(() => order.push(app))));
  expect(order.indexOf('one')).toBe(1);
});
