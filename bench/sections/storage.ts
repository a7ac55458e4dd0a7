import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@/bench/client';
import { digits, printResult } from '@/bench/figures';
import { type Running, using } from '@/bench/processes';
import { newPayload, PAYLOAD_BYTES } from '@/bench/receiver';
import type { Site, Stage } from '@/bench/stage';

const APPLICATIONS = 100;
const PUBLISHERS = 32;
const MOST_UNDER_WAY = 200;

/** Publishes this many messages over HTTP, and waits until all are recorded. */
type Deliver = (count: number) => Promise<void>;

type Layout = 'in one process' | 'web and worker apart';

function withProcesses(site: Site, layout: Layout, work: (web: Running) => Promise<void>): Promise<void> {
  if (layout === 'in one process') return using(site.teslim('start'), work);
  return using(site.teslim('worker'), () => using(site.teslim('web'), work));
}

/** Everything is made through the API, so ids and rows are as long as real ones. */
function withTraffic(
  stage: Stage,
  layout: Layout,
  work: (site: Site, deliver: Deliver) => Promise<void>,
): Promise<void> {
  return stage.withSite((site) =>
    withProcesses(site, layout, async ({ address }) => {
      const client = new Client(address);
      for (let n = 0; n < APPLICATIONS; n++) {
        await client.call('POST', '/app', JSON.stringify({ name: 'Shop', uid: `shop-${n}`, environment: 'sandbox' }));
        await client.call('POST', `/app/shop-${n}/endpoint`, JSON.stringify({ url: `${site.origin}/quick` }));
      }
      await work(site, async (count) => {
        const arrivals = stage.receiver.expect();
        let published = 0;
        const publisher = async (): Promise<void> => {
          while (published < count) {
            const body = `{"eventType":"order.created","payload":${newPayload()}}`;
            if (published - arrivals.ids.size > MOST_UNDER_WAY) await sleep(5);
            else await client.call('POST', `/app/shop-${published++ % APPLICATIONS}/msg`, body);
          }
        };
        await Promise.all([...Array.from({ length: PUBLISHERS }, publisher), arrivals.until(count)]);
        await sleep(1000);
      });
    }),
  );
}

const STORED = 60_000;
const WARM_UP = 30_000;
// As often as autovacuum's threshold for pending work would have it.
const PART = 5000;

const READ_SIZES = `
  select relname as name, pg_table_size(oid)::float8 as bytes from pg_class
  where relkind in ('r', 'i') and relnamespace in ('teslim'::regnamespace, 'teslim_queue'::regnamespace)
  union all select 'write-ahead log', (pg_current_wal_lsn() - '0/0')::float8`;

export function disk(stage: Stage): Promise<void> {
  return withTraffic(stage, 'in one process', async ({ ctx: { db } }, deliver) => {
    const measure = async (): Promise<Map<string, number>> => {
      await db.sql('vacuum');
      return new Map(
        (await db.sql<{ name: string; bytes: number }>(READ_SIZES)).map(({ name, bytes }) => [name, bytes]),
      );
    };
    const deliverParts = async (parts: number): Promise<void> => {
      for (let part = 0; part < parts; part++) {
        await deliver(PART);
        await db.sql('vacuum teslim.pending_delivery, teslim.lane, teslim.counter, teslim.numbering');
      }
    };
    // The tables that keep no history first grow to what passes between vacuums, and then reuse their room.
    await deliverParts(WARM_UP / PART);
    const before = await measure();
    await deliverParts(STORED / PART);
    const grown = [...(await measure())].map(([name, bytes]) => ({
      name,
      each: (bytes - (before.get(name) ?? 0)) / STORED,
    }));
    if ((await db.prisma.finishedDelivery.count({ where: { attemptId: { not: null } } })) !== WARM_UP + STORED)
      throw new Error('Not every delivery succeeded at its first try.');
    for (const { name, each } of grown)
      if (each >= 1) console.log(`  ${name.padEnd(40)}${digits(each).padStart(8)} bytes`);
    const onDisk = grown.reduce((sum, { name, each }) => (name === 'write-ahead log' ? sum : sum + each), 0);
    printResult('bytes on disk beyond the payload', onDisk - PAYLOAD_BYTES);
  });
}

const STRETCH = 10_000;
const HELD_FOR = [10_000, 60_000, 120_000];

const READ_BUFFERS = `
  select left(regexp_replace(query, '\\s+', ' ', 'g'), 70) as text, (shared_blks_hit + shared_blks_read)::float8 as buffers
  from public.pg_stat_statements where dbid = (select oid from pg_database where datname = current_database()) order by 2 desc`;

/** A delivery's buffers are all that the database touches while it is published, sent and recorded, upkeep included. */
function measureSnapshot(stage: Stage, layout: Layout): Promise<void> {
  return withTraffic(stage, layout, async ({ ctx: { db } }, deliver) => {
    await db.sql('create extension pg_stat_statements schema public');
    const measure = async (name: string): Promise<number> => {
      await db.sql('select public.pg_stat_statements_reset()');
      await deliver(STRETCH);
      const rows = await db.sql<{ text: string; buffers: number }>(READ_BUFFERS);
      const each = rows.reduce((sum, { buffers }) => sum + buffers, 0) / STRETCH;
      console.log(`  ${name.padEnd(40)}${digits(each).padStart(8)} buffers`);
      for (const { text, buffers } of rows.slice(0, 6))
        console.log(`    ${digits(buffers / STRETCH).padStart(6)}  ${text}`);
      return each;
    };
    await deliver(STRETCH);
    const quiet = await measure(`${layout}, no snapshot`);

    const holder = await db.directPool.connect();
    try {
      await holder.query('begin isolation level repeatable read, read only; select from teslim.setting');
      let delivered = 0;
      for (const count of HELD_FOR) {
        if (count - STRETCH > delivered) await deliver(count - STRETCH - delivered);
        delivered = count;
        printResult('times as many', (await measure(`held for ${digits(count)} deliveries`)) / quiet);
      }
    } finally {
      holder.release(true);
    }
  });
}

export async function snapshot(stage: Stage): Promise<void> {
  await measureSnapshot(stage, 'in one process');
  await measureSnapshot(stage, 'web and worker apart');
}
