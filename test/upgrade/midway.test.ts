import { expect, test } from 'vitest';
import { advanceRetraction } from '@/lib/retractions/advance';
import { runPurge, runRetention, runUpgrade } from '@/worker/tasks/upkeep';
import { expectRecordedAnswers, Interrupted, oldDatabase, RECORDED } from './old-database';

/** Teslim has been started, while a slow `teslim migrate` has moved the pending work alone. */
async function midway(skip, more?, env?) {
  const old = await oldDatabase(skip, more, env);
  await old.migrateUntil('ready');
  const release = await old.holdTurn();
  return { ...old, release, finish: () => release().then(() => old.migrate()) };
}

const countOf = async ({ query }, rows) => (await query(`select from teslim.${rows}`)).length;

test('interrupted after every step and run again, or run three times at once, it stores the same', async ({ skip }) => {
  const [plain, interrupted, raced] = [await oldDatabase(skip), await oldDatabase(skip), await oldDatabase(skip)];
  await plain.migrate();

  const stops = [];
  // The keys are copied anew each time.
  const stop = ({ of }) => {
    if (['estimate', 'ready', 'keys'].includes(of) && stops.includes(of)) return;
    stops.push(of);
    throw new Interrupted();
  };
  const isInterrupted = (error) => error instanceof Interrupted || Promise.reject(error);
  while ((await interrupted.migrate({ batch: 2, report: stop }).catch(isInterrupted)) === true);
  expect(new Set(stops)).toEqual(
    new Set(['estimate', 'keys', 'pending', 'ready', 'failures', 'index', 'counters', 'history']),
  );
  expect(await interrupted.contents()).toEqual(await plain.contents());

  await Promise.all([1, 2, 3].map((batch) => raced.migrate({ batch })));
  expect(await raced.contents()).toEqual(await plain.contents());
});

test('a batch whose connection is lost leaves no trace', async ({ skip }) => {
  const [plain, cut] = [await oldDatabase(skip), await oldDatabase(skip)];
  await plain.migrate();
  await cut.migrateUntil('counters');
  // A batch changes the counters last.
  await cut.client.query('begin; lock counter');
  const ended = expect(cut.migrate({ batch: 100 })).rejects.toThrow(/terminat/);
  const END_WAITING = `select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`;
  await expect.poll(async () => (await cut.query(END_WAITING)).length).toBeGreaterThan(0);
  await cut.client.query('rollback');
  await ended;
  await cut.migrate();
  expect(await cut.contents()).toEqual(await plain.contents());
});

test('the history moves newest first, after what failing endpoints have missed', async ({ skip }) => {
  const old = await oldDatabase(skip);
  await old.migrateUntil('counters');
  expect((await old.get('/app/missing/overview')).totals.missed).toBe(2);
  const left = async () => (await old.query('select id from teslim.old_delivery order by id')).map(({ id }) => id);
  const before = await left();
  await old.migrateUntil('history', { batch: 1 });
  expect(await left()).toEqual(before.slice(0, -2));
});

test('pending work goes, and a delivery or a message is found by its id, before the history has moved', async ({
  skip,
}) => {
  const old = await midway(skip);
  expect(await countOf(old, 'old_delivery where track is not null')).toBe(0);
  await expectRecordedAnswers(old, /missing\/(delivery\/dlv|attempt\/msg)/);
  const { to } = await old.start();
  await old.advance('2m');
  expect(to('capped')).toHaveLength(2);
  expect(await countOf(old, 'old_delivery')).toBeGreaterThan(10);

  expect((await old.get('/app/mixed/delivery?q=late')).data).toHaveLength(2);

  const [path] = RECORDED.reads.find(([each]) => each.includes('/capped/delivery/dlv'));
  expect((await old.call(`GET ${path.replace('capped', 'mixed')}`)).status).toBe(404);
});

test('counts from before, during and after the move add up', async ({ skip }) => {
  const old = await midway(skip);
  const { to } = await old.start();
  const [dead] = RECORDED.reads.find(([path]) => path === '/app/missing/delivery?status=dead')[1].data.slice(1);
  await old.call('POST /app/missing/msg', { eventType: 'order.created', payload: {} });
  expect((await old.call(`POST /app/missing/delivery/${dead.id}/redeliver`)).status).toBe(202);
  await old.advance('2m');
  expect(to('missing')).toHaveLength(2);
  expect(await countOf(old, 'counter where least(delivered, first_try, missed) < 0')).toBe(0);
  await old.finish();
  expect((await old.get('/app/missing/overview')).totals).toMatchObject({ delivered: 8, firstTry: 3, missed: 1 });
  expect((await old.get('/app/capped/overview')).totals).toMatchObject({ delivered: 4, firstTry: 4, missed: 2 });
});

test('nothing concludes from a part of the history what was missed', async ({ skip }) => {
  const unfinished = `
    insert into recovery (id, endpoint_id, filter, total, created_at, updated_at)
    select 'rec_1', e.id, '{}', 2, now(), now() from endpoint e join application a on a.id = app_id where a.uid = 'missing'`;
  const old = await midway(skip, unfinished);
  const { to } = await old.start();
  for (const [line, body] of [
    ['POST /app/capped/endpoint/main/recover', {}],
    ['GET /app/capped/endpoint/main/missed'],
    ['GET /app/capped/delivery?missed=true'],
    ['POST /admin/recover', { since: '2020-01-01T00:00:00Z' }],
    ['POST /admin/retention', { retention: '1h' }],
  ])
    expect(await old.call(line, body), line).toMatchObject({ status: 409, body: { reason: 'history-moving' } });
  expect((await old.get('/app/missing/overview')).endpoints[0].missed).toMatchObject({ count: 0, exact: false });
  await old.advance('1m');
  expect(to('missing')).toEqual([]);

  await old.finish();
  await old.query(`select teslim_queue.add_job('recover')`);
  await old.advance('1m');
  expect(to('missing')).toHaveLength(2);
  expect((await old.get('/app/capped/endpoint/main/missed')).missed).toMatchObject({ count: 2, exact: true });
});

test('what is erased before it has moved stays erased', async ({ skip }) => {
  const old = await midway(skip);
  const [, { data }] = RECORDED.reads.find(([path]) => path.startsWith('/app/missing/attempt/msg/'));
  expect((await old.call('DELETE /app/mixed/msg/late/content')).status).toBe(204);
  expect((await old.call(`DELETE /app/missing/msg/${data[0].msgId}/attempt/${data[0].id}/content`)).status).toBe(204);
  await old.finish();
  const kept = `
    select m.event_id, response_headers is not null as kept from teslim.attempt a join teslim.delivery d on d.id = delivery_id
    join teslim.message m on m.id = message_id where m.event_id = 'late' or m.id = $1 order by 1, 2`;
  expect((await old.query(kept, [data[0].msgId])).map((row) => row.kept)).toEqual([false, false, false, false]);
});

test('a retraction lists who has a message whose history has yet to move', async ({ skip }) => {
  const lists = [];
  for (const moved of [false, true]) {
    const old = await midway(skip);
    if (moved) await old.finish();
    const { id } = (await old.call('POST /retraction', { since: '2020-01-01T00:00:00Z' })).body;
    while (await advanceRetraction(old.ctx, id));
    expect(await old.get(`/retraction/${id}`)).toMatchObject({ status: 'finished' });
    expect(await countOf(old, `pending_delivery where kind = 'message'`)).toBe(0);
    lists.push((await old.get(`/retraction/${id}/delivered?limit=250`)).data);
  }
  expect(lists[0].length).toBeGreaterThan(10);
  expect(lists[0]).toEqual(lists[1]);
});

test('the retention and the purge wait, and then leave nothing behind', async ({ skip }) => {
  const old = await midway(skip, '', { TESLIM_RETENTION: '1d' });
  await old.start();
  await old.call('DELETE /app/missing');
  await old.call('DELETE /app/mixed/endpoint/quoting');
  await old.advance('0s');
  const messages = await countOf(old, 'message');
  old.clock.moveTo(old.clock.now() + 3 * 86_400_000);
  const tidy = async () => void (await runRetention(old.ctx), await runPurge(old.ctx));
  await tidy();
  expect([await countOf(old, 'message'), await countOf(old, 'endpoint')]).toEqual([messages, 7]);
  expect(await countOf(old, `setting where name = 'retention-ms'`)).toBe(0);

  await old.finish();
  await tidy();
  expect([await countOf(old, 'finished_delivery'), await countOf(old, 'endpoint')]).toEqual([0, 5]);
});

test('a worker finishes what a killed `teslim migrate` has left, and only then', async ({ skip }) => {
  const old = await midway(skip);
  const left = await countOf(old, 'old_delivery');
  await old.start();
  await old.advance('0s');
  expect(await countOf(old, 'old_delivery')).toBe(left);
  await old.release();
  await runUpgrade(old.ctx);
  await old.advance('0s');
  expect(await old.query(`select from pg_tables where tablename like 'old_%'`)).toEqual([]);
  await expectRecordedAnswers(old, /(missing|ordered)\/(attempt|endpoint\/main\/(stats|recovery))/);
});
