import type { Scope } from '@/lib/access/scope';
import { type Count, type Pending, sumPending } from '@/lib/base/db/count';
import { byIndex } from '@/lib/base/db/planning';
import { firstIdAt, packId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import { countMissed, hasFailuresSql } from '@/lib/deliveries/missed';
import type { Counts } from '@/lib/engine/state/counters';
import { endpointOf } from '@/lib/engine/state/lock';
import { runningRecoveries } from '@/lib/recoveries/running';
import { isHistoryMoving } from '@/lib/upgrade/stage';
import { DAY_MS, type Instant } from '@/policy/time';
import { type CapUse, readCapUse } from './cap-use';
import { periodUpTo, readHours, readTotals } from './counters';
import { type EndpointState, readEndpointStates } from './endpoint-states';

type Activity = EndpointState & {
  sparkline: Pick<Counts, 'attempts' | 'failures'>[];
  missed: Count;
  recoveryId: string | null;
};

export type Overview = Pending & { now: Instant; totals: Counts; dropped: Count; cap: CapUse[]; endpoints: Activity[] };

const PENDING_COUNTED = 10_000;
// Shared among the endpoints that have failures. The page is polled, and each costs a few index lookups.
const FAILURES_COUNTED = 1000;

const WITH_FAILURES = `select e from unnest($1::text[]) e where ${hasFailuresSql('e', '$2::uuid', '$3')}`;

export async function readOverview(ctx: Context, scope: Scope): Promise<Overview> {
  const { sql } = ctx.db;
  const now = ctx.clock.now();
  const day = periodUpTo(now, DAY_MS);
  const states = await readEndpointStates(ctx.db, [scope.app.id], PENDING_COUNTED);
  const keys = states.map(endpointOf);
  const [totals, hours, withFailures, recoveries, cap] = await Promise.all([
    readTotals(sql, keys, day),
    readHours(sql, keys, day),
    byIndex(ctx.db)<{ e: string }>(WITH_FAILURES, [
      keys.map(({ id }) => id),
      packId('dlv', firstIdAt('dlv', 0)),
      [scope.app.id],
    ]),
    runningRecoveries(sql, keys),
    readCapUse(ctx, scope),
  ]);
  const byHour = new Map(hours.map((row) => [`${row.endpointId} ${row.hour}`, row]));
  const share = Math.ceil(FAILURES_COUNTED / withFailures.length);

  const whole = !(await isHistoryMoving(ctx));
  const endpoints: Activity[] = [];
  for (const state of states) {
    const { endpointId } = state;
    const hasFailures = withFailures.some(({ e }) => e === endpointId);
    endpoints.push({
      ...state,
      sparkline: Array.from(
        { length: 24 },
        (_, hour) => byHour.get(`${endpointId} ${hour}`) ?? { attempts: 0, failures: 0 },
      ),
      missed: hasFailures ? await countMissed(ctx.db, endpointOf(state), {}, share) : { count: 0, exact: true },
      recoveryId: recoveries.get(endpointId) ?? null,
    });
  }
  const dropped = { count: 0, exact: whole };
  const mayHaveMissed = endpoints.filter(({ missed }) => missed.count > 0 || !missed.exact);
  for (const endpoint of cap.length > 0 ? mayHaveMissed : []) {
    const { count, exact } = await countMissed(ctx.db, endpointOf(endpoint), { statuses: ['dropped'] }, share);
    Object.assign(dropped, { count: dropped.count + count, exact: dropped.exact && exact });
  }
  for (const { missed } of endpoints) missed.exact &&= whole;
  return { now, totals, dropped, cap, endpoints, ...sumPending(states) };
}
