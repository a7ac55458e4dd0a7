import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findPostgres } from '@/cli/embedded/find-postgres';
import { test } from '@/test/support/world';

// This made the fixtures beside it, run as a test in a checkout of release 0.1. They never change: mend the code instead.

const retry = { waits: ['1m', '1h'] };
const usual = { timeout: '5s', success: ['2xx'], permanent: ['404'], retry };
const breaker = {
  consecutiveDead: 10,
  window: '5m',
  minAttempts: 4,
  failureRate: 1,
  cooldown: '30m',
  maxCooldown: '1h',
};
const POLICIES = {
  usual,
  breaking: { ...usual, breaker: { ...breaker, whileOpen: 'hold' }, notices: 'all' },
  capped: { ...usual, cap: { maxDelay: '1m', classes: [{ name: 'all', types: ['*'], perMinute: 2 }] } },
};

test('records a busy database of release 0.1, and its answers', async ({ world }) => {
  const { succeed } = world;
  const get = (path) => succeed('GET', path);
  const publish = async (count, fields = {}) => {
    for (let n = 0; n < count; n++) await world.publish(n % 2 ? 'order.paid' : 'order.created', { n }, fields);
    await world.settle();
  };
  const latest = async ({ appId }, query) =>
    `/app/${appId}/delivery/${(await get(`/app/${appId}/delivery?${query}`)).data[0].id}`;
  // The dump must not lead to a port that will be someone else's, so each has a name that resolves nowhere else.
  async function endpoint(uid, policy, fields = {}) {
    const made = await world.endpoint({ app: await world.app({ uid, policy }), uid: 'main', ...fields });
    world.names.set(`${uid}.example`, ['127.0.0.1']);
    await succeed('PATCH', made.path, { url: made.url.replace('127.0.0.1', `${uid}.example`) });
    return made;
  }
  for (const [name, document] of Object.entries(POLICIES)) await succeed('PUT', `/policy/${name}`, document);

  // Two arrive, four are refused and two are skipped. Recover brings four of the six, and one is sent twice more.
  const missing = await endpoint('missing', 'usual', { answers: [200, 200, 404] });
  await publish(2);
  await world.advance('20m');
  await publish(4);
  await succeed('PATCH', missing.path, { disabled: true });
  await publish(2);
  await world.advance('20m');
  missing.answerWith([404, 404, 200]);
  await succeed('POST', `${missing.path}/activate`);
  await succeed('POST', `${missing.path}/recover`, { since: new Date(world.clock.now() - 86_400_000).toISOString() });
  await world.advance('20m');
  for (const answer of [200, 404]) {
    missing.answerWith(answer);
    await succeed('POST', `${await latest(missing, 'status=succeeded')}/redeliver`);
    await world.advance('20m');
  }

  // A second endpoint, a test, a hook's call, a late success, a receiver that quotes, and an erased message.
  const quote = ({ headers }) => ({
    status: 200,
    headers: { 'set-cookie': 'session=1', 'x-seen': headers['x-api-key'] },
    body: { decision: 'allow', reason: `Hello ${headers['x-shop']}` },
  });
  const mixed = await endpoint('mixed', 'usual', { answers: 500, format: 'svix' });
  const headers = { 'x-api-key': 'gizli-anahtar', 'x-shop': 'lale-lokantasi' };
  const quoting = await world.endpoint({ app: mixed.appId, uid: 'quoting', answers: quote, headers });
  await succeed('PATCH', quoting.path, { url: quoting.url.replace('127.0.0.1', 'mixed.example') });
  await publish(1, { eventId: 'late' });
  mixed.answerWith({ status: 201, body: 'Teşekkürler' });
  await world.advance('1m');
  await succeed('POST', `${mixed.path}/secret/rotate`, {});
  await publish(1, { eventId: 'erased' });
  await succeed('DELETE', '/app/mixed/msg/erased/content');
  await succeed('POST', `${mixed.path}/test`);
  await succeed('PUT', '/app/mixed/hook/checkout', { endpointId: 'quoting', kind: 'gate', failMode: 'open' });
  await succeed('POST', '/app/mixed/hook/checkout/call', { payload: { cart: 1 } });
  const batch = { messages: [1, 2, 3].map((n) => ({ appId: 'mixed', eventType: 'stock.low', payload: { n } })) };
  const keyed = await world.api('POST', '/msg/batch', batch, { headers: { 'idempotency-key': 'the-batch' } });
  await world.settle();

  // What is left pending: retries, a line behind an open breaker, a wait for the cap, and a recovery in order.
  const retrying = await endpoint('retrying', 'usual', { answers: 503 });
  await publish(3);
  await succeed('POST', `${await latest(retrying, 'status=pending')}/give-up`);
  await world.advance('1m');
  await endpoint('open', 'breaking', { answers: 503 });
  await publish(6);
  const ordered = await endpoint('ordered', 'usual', { answers: 404, ordered: true });
  await publish(3);
  await succeed('PATCH', ordered.path, { paused: true });
  await succeed('POST', `${ordered.path}/recover`, { since: new Date(world.clock.now() - 86_400_000).toISOString() });
  await world.settle();
  await endpoint('capped', 'capped');
  await publish(6);
  await world.stopWorkers();
  await world.ctx.db.sql(`select teslim.publish('mixed', 'from.sql', '{}')`);

  const reads = {};
  const read = async (path) => (reads[path] = await get(path));
  async function readPages(path) {
    for (let page = await read(path); !page.done;) page = await read(`${path}&iterator=${page.iterator}`);
  }
  for (const { uid } of (await read('/app')).data) {
    const app = `/app/${uid}`;
    await readPages(`${app}/delivery?limit=10`);
    await readPages(`${app}/feed?limit=4`);
    for (const { id } of (await get(`${app}/delivery?limit=100`)).data) await read(`${app}/delivery/${id}`);
    for (const path of ['msg', 'hook-decision', 'chart', 'delivery?status=dead']) await read(`${app}/${path}`);
    await read(`${app}/attempt/msg/${reads[`${app}/msg`].data.at(-1).id}`);
    await readPages(`${app}/attempt/endpoint/main?limit=10`);
    for (const path of ['stats', 'missed', 'recovery', 'history']) await read(`${app}/endpoint/main/${path}`);
  }

  const options = ['--schema=teslim', '--schema=teslim_queue', '--inserts', '--no-owner', world.databaseUrl];
  const dump = execFileSync(join(findPostgres().dir, 'pg_dump'), options, { encoding: 'utf8' });
  const base = join(import.meta.dirname, 'fixtures/busy');
  writeFileSync(`${base}.sql`, dump.replace(/^(--\n-- .*\n--|\\(un)?restrict .*)\n/gm, '').replace(/\n{3,}/g, '\n\n'));
  const lines = Object.entries(reads).map((entry) => JSON.stringify(entry));
  const head = JSON.stringify({ now: world.clock.now(), batch, batchAnswer: keyed.body });
  writeFileSync(`${base}.jsonl`, `${[head, ...lines].join('\n')}\n`);
});
