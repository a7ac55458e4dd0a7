import { interleave, printFigures, printRatio } from '@/bench/figures';
import { policyOf } from '@/lib/engine/state/find-policy';
import { COMMAND_MESSAGE_LIMIT, scenarioOfAtMost } from '@/policy/simulator/scenario';
import { simulate } from '@/policy/simulator/simulate';
import { HOUR_MS } from '@/policy/time';

/** Every message is published during a 70-hour outage and held, so the backlog grows as large as the traffic. */
function timeOf(count: number): Promise<number> {
  const scenario = scenarioOfAtMost(COMMAND_MESSAGE_LIMIT).parse({
    traffic: [{ type: 'order.created', count, every: `${(70 * HOUR_MS) / count}ms` }],
    receiver: [{ status: 503 }, { from: '70h', status: 200 }],
  });
  const start = performance.now();
  const { succeeded } = simulate(policyOf({ name: 'standard', document: null, since: 0 }), scenario).deliveries;
  if (succeeded !== count) throw new Error(`Only ${succeeded} of ${count} simulated messages arrived.`);
  return Promise.resolve(performance.now() - start);
}

export async function simulation(): Promise<void> {
  const times = await interleave({ '100,000': () => timeOf(100_000), 'a million': () => timeOf(1_000_000) });
  printFigures(times, 'ms');
  printRatio('times as long', times['a million'], times['100,000']);
}
