import { expect, test } from 'vitest';
import { createLookup } from '@/lib/engine/send/lookup';
import { testReceiver, testSender } from './fixture';

test("one application's slow names leave the system's look-up a thread for another's", async () => {
  const asked = [];
  const system = (hostname) => {
    asked.push(hostname);
    return hostname === 'quick' ? Promise.resolve(['127.0.0.1']) : new Promise<never>(() => {});
  };
  const { post } = testSender({ lookup: createLookup(undefined, system) });
  const { port } = new URL((await testReceiver()).url);
  for (const name of ['slow1', 'slow2', 'slow3', 'quick'])
    post(`http://${name}:${port}/`, { appId: 'greedy' }).catch(() => {});
  expect((await post(`http://quick:${port}/`, { appId: 'other' })).outcome).toMatchObject({ status: 200 });
  expect(asked).toEqual(['slow1', 'quick']);
});
