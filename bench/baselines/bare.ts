// The limit: signed requests in a loop, with no database.
import { backlogPages, order, send } from './deliver';

const jobs = [...backlogPages()].flat().values();
console.log('ready');
await Promise.all(
  Array.from({ length: order.concurrency }, async () => {
    for (const job of jobs) await send(job);
  }),
);
