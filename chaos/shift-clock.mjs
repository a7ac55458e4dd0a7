// Loaded into each process. It shifts the time of day by what a file says, at the start and at each SIGUSR2.
// Timers and `performance.now()` run on, as they do when a machine's clock is set.
import { readFileSync } from 'node:fs';
import { performance } from 'node:perf_hooks';

const readShift = () => Number(readFileSync(process.env.CHAOS_SHIFT_FILE, 'utf8'));
let shiftMs = readShift();
process.on('SIGUSR2', () => (shiftMs = readShift()));

const trueNow = Date.now;
Date.now = () => trueNow() + shiftMs;
globalThis.Date = new Proxy(Date, {
  construct: (date, args, kind) => Reflect.construct(date, args.length > 0 ? args : [Date.now()], kind),
});
Object.defineProperty(performance, 'timeOrigin', { value: performance.timeOrigin + shiftMs });
