import type { Progress } from '@/lib/upgrade/upgrade';
import { MINUTE_MS, SECOND_MS } from '@/policy/time';

// Until this run has a pace of its own. See "Upgrading" in docs/operations.md.
const DELIVERIES_PER_MS = 10;

const LINE_MS = 2 * SECOND_MS;

const SAID = {
  keys: 'Copying idempotency keys.',
  failures: 'Moving what failing endpoints have missed.',
  index: 'Building indexes.',
  counters: "Moving the charts' counters.",
  waiting: 'Another process is at the upgrade. Waiting for it.',
  ready: 'The pending work has moved, and Teslim can be started. The history follows, newest first.',
};

const digits = (count: number): string => Math.round(count).toLocaleString('en');

function timeText(ms: number): string {
  return ms < 2 * MINUTE_MS ? `${Math.ceil(ms / SECOND_MS)} s` : `${digits(ms / MINUTE_MS)} min`;
}

/** Prints each stage once, and every few seconds how far it has come. */
export function progressPrinter(print: (line: string) => void): (progress: Progress) => void {
  let [total, moved, movingMs] = [0, 0, 0];
  let last = { of: '', at: performance.now(), printedAt: 0 };

  function lineOf(progress: Progress): string {
    if (progress.of === 'estimate') {
      const disk = `${digits(Math.ceil(progress.bytes / 1e6))} MB`;
      return `About ${digits(total)} deliveries are to move, in about ${timeText(total / DELIVERIES_PER_MS)}. Allow ${disk} of spare disk, and room for the write-ahead log.`;
    }
    if (progress.of === 'pending') return `Pending work: ${digits(moved)} deliveries moved.`;
    if (progress.of !== 'history') return SAID[progress.of];
    const left = Math.max(0, total - moved);
    return `History: ${digits(moved)} of about ${digits(moved + left)} deliveries moved, ${timeText((left * movingMs) / Math.max(1, moved))} to go.`;
  }

  return (progress) => {
    const at = performance.now();
    const counts = progress.of === 'pending' || progress.of === 'history';
    if (progress.of === 'estimate') total = progress.deliveries;
    else if ('deliveries' in progress && progress.deliveries > 0) {
      moved += progress.deliveries;
      movingMs += at - last.at;
    }
    const due = progress.of !== last.of || (counts && at - last.printedAt >= LINE_MS);
    if (due) print(lineOf(progress));
    last = { of: progress.of, at, printedAt: due ? at : last.printedAt };
  };
}
