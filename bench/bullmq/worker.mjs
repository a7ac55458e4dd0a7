// BullMQ on Redis, with a job for each delivery.
import { Queue, Worker } from 'bullmq';
import { backlogPages, createTables, deliver, order } from '../baselines/deliver.ts';

const connection = { path: order.redisSocket };
const queue = new Queue('deliveries', { connection, defaultJobOptions: { removeOnComplete: true } });
await createTables();
for (const page of backlogPages()) await queue.addBulk(page.map((data) => ({ name: 'deliver', data })));

new Worker('deliveries', ({ data }) => deliver(data), { connection, concurrency: order.concurrency });
console.log('ready');
