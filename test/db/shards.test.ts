import { expect, onTestFinished, test, vi } from 'vitest';
import { openDatabase } from '@/lib/base/db/database';
import { GroupCommit } from '@/lib/base/db/group-commit';
import { NodeTurns } from '@/lib/base/db/node-turns';
import { hashText } from '@/lib/base/db/hash-text';
import { readShardMap } from '@/lib/base/db/shard-map';
import { everyShard, inShard } from '@/lib/base/db/shards';
import { newId } from '@/lib/base/ids';
import { createDatabase } from '@/test/support/database';
import { need } from '@/test/support/needs';

async function open(skip) {
  need('postgresql', skip);
  const { connections, drop } = await createDatabase();
  onTestFinished(drop);
  return openDatabase(connections);
}

test('a text hashes as it does in PostgreSQL, whatever its length', async ({ skip }) => {
  const { sql } = await open(skip);
  const texts = Array.from({ length: 40 }, (_, length) => `${newId('app', length)}çğışöü€app`.slice(0, length));
  const rows = await sql('select hashtext(text) from unnest($1::text[]) as text', [texts]);
  expect(texts.map(hashText)).toEqual(rows.map(({ hashtext }) => hashtext));
});

test('the shards together hold each row once, and naming one leaves no trace in a plan', async ({ skip }) => {
  const db = await open(skip);
  const appIds = Array.from({ length: 40 }, (_, n) => `app_${n}`);
  await db.sql(`insert into teslim.census (app_id, subject, name, count) select unnest($1::text[]), 'a', 'a', 1`, [
    appIds,
  ]);
  const map = await readShardMap(db);
  const read = `select app_id from teslim.census where ${inShard('$1')}`;
  const found = await everyShard(db, async (ids, shard) => {
    expect(JSON.stringify(await db.sql(`explain ${read}`, [ids]))).not.toMatch(/Filter|Cond/);
    const held = (await db.sql(read, [ids])).map((row) => row.app_id);
    expect(held.map((appId) => map.of(appId).from)).toEqual(held.map(() => shard.from));
    return held;
  });
  expect(found.flat().sort()).toEqual(appIds.sort());
});

test('only items with one key share a commit, and the key that has waited longest goes next', async () => {
  const groups = [];
  const commit = async (items) => (groups.push(items.join(' ')), items);
  const queue = new GroupCommit(commit, 2, undefined, { keyOf: (item) => item[0], inTurn: (next) => next() });
  const items = ['a1', 'b1', 'a2', 'a3', 'c1', 'b2'];
  expect(await Promise.all(items.map((item) => queue.add(item)))).toEqual(items);
  expect(groups).toEqual(['a1 a2', 'b1 b2', 'a3', 'c1']);
});

test('nodes take turns, but none waits long for one that hangs or has failed', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const [turns, running] = [new NodeTurns(), []];
  for (const node of [1, 2, 3, 4, 5])
    turns.run(node, (endTurn) => new Promise((end, fail) => running.push({ end, fail, endTurn }))).catch(() => {});
  const startedAfter = async (ms) => (await vi.advanceTimersByTimeAsync(ms), running.length);
  expect(await startedAfter(99)).toBe(1);
  expect(await startedAfter(1)).toBe(2);
  // Its turn is over already, and is not given back twice.
  running[0].end();
  expect(await startedAfter(0)).toBe(2);
  running[1].end();
  expect(await startedAfter(0)).toBe(3);
  running[2].fail(new Error('Down'));
  expect(await startedAfter(0)).toBe(4);
  running[3].endTurn();
  expect(await startedAfter(0)).toBe(5);
});
