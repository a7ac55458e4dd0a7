// A worker in a process of its own, on a clock that its parent moves. It answers each message once it is idle.
import { MovedClock } from '@/lib/base/clock';
import { connect } from '@/lib/base/db/connect';
import { createLog } from '@/lib/base/log';
import { startWorker } from '@/worker/start';
import { testContext } from './context';

const [url, now] = process.argv.slice(2);
const clock = new MovedClock(Number(now));
const { lanes } = await startWorker(testContext(connect({ url }, createLog('silent')), { clock }));

process.on('disconnect', () => process.exit());
process.on('message', async (instant: number) => {
  clock.moveTo(instant);
  await lanes.untilIdle();
  process.send(lanes.eventCount);
});
process.send(0);
