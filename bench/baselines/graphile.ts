// graphile-worker, with its defaults or with batching, and a job for each delivery, behind the HTTP server that Teslim uses.
import { serve } from '@hono/node-server';
import { Logger, makeWorkerUtils, run } from 'graphile-worker';
import { Hono } from 'hono';
import { backlogPages, createTables, deliver, type DeliveryJob, newJob, order, pool } from './deliver';

const PUBLISH = `
  with stored as (insert into public.message values ($1, $2))
  select (graphile_worker.add_job('deliver', $3)).id`;

const options = { pgPool: pool, logger: new Logger(() => () => {}), noHandleSignals: true };
const queue = await makeWorkerUtils(options);
await queue.migrate();
await createTables();
for (const page of backlogPages()) await queue.addJobs(page.map((payload) => ({ identifier: 'deliver', payload })));
if (order.backlog > 0) await pool.query('vacuum analyze');

const app = new Hono().post('/api/v1/app/:app/msg', async (http) => {
  const { payload } = await http.req.json<{ payload: unknown }>();
  const job = newJob(http.req.param('app'), JSON.stringify(payload));
  await pool.query({ name: 'publish', text: PUBLISH, values: [job.messageId, job.payload, job] });
  return http.json({ id: job.messageId, payload }, 202);
});

// The library takes these from a preset alone, and -1 turns each off.
const { localQueue = -1, completionDelayMs = -1 } = order;

await run({
  ...options,
  preset: {
    worker: {
      localQueue: { size: localQueue },
      completeJobBatchDelay: completionDelayMs,
      failJobBatchDelay: completionDelayMs,
    },
  },
  concurrency: order.concurrency,
  parsedCronItems: [],
  taskList: { deliver: (job) => deliver(job as DeliveryJob) },
});
serve({ fetch: app.fetch, hostname: '127.0.0.1', port: 0 }, ({ port }) =>
  console.log(`ready http://127.0.0.1:${port}`),
);
