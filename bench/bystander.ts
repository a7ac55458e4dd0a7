// An application that publishes steadily, with its receiver. It is a process of its own, so that the work of playing
// its neighbour does not pass for a delay.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from './client';
import { newPayload, startReceiver } from './receiver';

/** It publishes from `start` until `stop`, and then answers with a report. Its first word is its receiver's origin. */
export type Order = { start: { address: string; perSecond: number } } | 'stop';

/** `delaysMs` run from a message's first publish to its arrival. `refusals` are the publishes that had to be repeated. */
export type Report = { delaysMs: number[]; refusals: number };

const RETRY_MS = 100;
const MOST_TRIES = 600;

const receiver = await startReceiver();
const clients = new Map<string, Client>();
let stopping = false;

async function publishSteadily(address: string, perSecond: number): Promise<Report> {
  const client = clients.get(address) ?? new Client(address);
  clients.set(address, client);
  const [arrivals, start] = [receiver.expect(), performance.now()];
  let refusals = 0;

  async function publish(): Promise<unknown> {
    const body = `{"eventType":"order.created","eventId":"${randomUUID()}","payload":${newPayload()}}`;
    for (let tries = 1; ; tries++) {
      try {
        return await client.call('POST', '/app/app_closing_0/msg', body);
      } catch (error) {
        if (tries === MOST_TRIES) throw error;
        refusals++;
        await sleep(RETRY_MS);
      }
    }
  }

  const publishes: Promise<unknown>[] = [];
  do {
    publishes.push(publish());
    await sleep(Math.max(0, start + (publishes.length * 1000) / perSecond - performance.now()));
  } while (!stopping);
  await Promise.all(publishes);
  await arrivals.until(publishes.length);
  return { delaysMs: arrivals.delaysMs, refusals };
}

process.on('disconnect', () => process.exit());
process.on('message', (order: Order) => {
  stopping = order === 'stop';
  if (order !== 'stop')
    void publishSteadily(order.start.address, order.start.perSecond).then((report) => process.send?.(report));
});
// By name, and on a new connection each time, so that each delivery needs one of the threads that look up names.
process.send?.(receiver.origin.replace('127.0.0.1', 'localhost'));
