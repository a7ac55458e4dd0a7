import type { Scope } from '@/lib/access/scope';
import type { Context } from '@/lib/context';
import { countMissed, hasFailuresSql } from '@/lib/recoveries/missed';
import { runningRecoveries } from '@/lib/recoveries/running';
import { DAY_MS, type Instant } from '@/policy/time';
import { type CapUse, readCapUse } from './cap-use';
import { type Count, type Pending, sumPending } from './count';
import { periodUpTo, readHours, readTotals, type Totals } from './counters';
import { type EndpointState, readEndpointStates } from './endpoint-states';

type Activity = EndpointState & {
  lastSuccessAt: Date | null;
  sparkline: Pick<Totals, 'attempts' | 'failures'>[];
  missed: Count;
  recoveryId: string | null;
};

export type Overview = Pending & { now: Instant; totals: Totals; cap: CapUse[]; endpoints: Activity[] };

const PENDING_COUNTED = 10_000;
// Shared among the endpoints that have failures. The page is polled, and each costs a few index lookups.
const FAILURES_COUNTED = 1000;

// The last success is exact unless 20 failures have followed it. Then the counters give its quarter of an hour,
// and the newest delivery that succeeded may give a later time within that.
const READ_LATEST = `
  select e as "endpointId",
    coalesce(
      (
        select max(at) filter (where succeeded) from (
          select at, succeeded from teslim.attempt where endpoint_id = any(array[e]) order by endpoint_id desc, id desc limit 20
        ) recent
      ),
      greatest(
        (select bucket from teslim.counter where endpoint_id = e and attempts > failures order by bucket desc limit 1),
        (
          select finished_at from teslim.delivery where endpoint_id = any(array[e]) and status = 'succeeded'
          order by endpoint_id desc, id desc limit 1
        )
      )
    ) as "lastSuccessAt",
    ${hasFailuresSql('e', `''`)} as "hasFailures"
  from unnest($1::text[]) e`;

type Latest = { endpointId: string; lastSuccessAt: Date | null; hasFailures: boolean };

export async function readOverview(ctx: Context, scope: Scope): Promise<Overview> {
  const { sql } = ctx.db;
  const now = ctx.clock.now();
  const day = periodUpTo(now, DAY_MS);
  const states = await readEndpointStates(sql, [scope.app.id], PENDING_COUNTED);
  const ids = states.map(({ endpointId }) => endpointId);
  const [totals, hours, latest, recoveries, cap] = await Promise.all([
    readTotals(sql, ids, day),
    readHours(sql, ids, day),
    sql<Latest>(READ_LATEST, [ids]),
    runningRecoveries(sql, ids),
    readCapUse(ctx, scope),
  ]);
  const byHour = new Map(hours.map((row) => [`${row.endpointId} ${row.hour}`, row]));
  const share = Math.ceil(FAILURES_COUNTED / latest.filter(({ hasFailures }) => hasFailures).length);

  const endpoints: Activity[] = [];
  for (const state of states) {
    const { endpointId } = state;
    const { lastSuccessAt = null, hasFailures } = latest.find((row) => row.endpointId === endpointId) ?? {};
    endpoints.push({
      ...state,
      lastSuccessAt,
      sparkline: Array.from(
        { length: 24 },
        (_, hour) => byHour.get(`${endpointId} ${hour}`) ?? { attempts: 0, failures: 0 },
      ),
      missed: hasFailures ? await countMissed(sql, endpointId, {}, share) : { count: 0, exact: true },
      recoveryId: recoveries.get(endpointId) ?? null,
    });
  }
  return { now, totals, cap, endpoints, ...sumPending(states) };
}
