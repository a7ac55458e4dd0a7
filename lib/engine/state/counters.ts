import { inShard } from '@/lib/base/db/shards';
import { type Instant, MINUTE_MS } from '@/policy/time';
import { LATEST, nextGeneration } from './ranges';

export const BUCKET_MS = 15 * MINUTE_MS;

export function bucketOf(instant: Instant): Instant {
  return instant - (instant % BUCKET_MS);
}

const NOTHING = {
  attempts: 0,
  failures: 0,
  totalMs: 0,
  maxMs: 0,
  succeeded: 0,
  firstTry: 0,
  dead: 0,
  skipped: 0,
  dropped: 0,
  delivered: 0,
  missed: 0,
};

export type Counts = typeof NOTHING;

/** What one commit adds to the charts' counters. */
export class Tally {
  private readonly rows = new Map<
    string,
    Counts & { appId: string; endpointId: string; bucket: string; result: string }
  >();

  /** The counts to add to. `result` is empty for a delivery that ended without a request. */
  of({ appId, endpointId }: { appId: string; endpointId: string }, at: Instant, result = ''): Counts {
    const bucket = bucketOf(at);
    const key = `${endpointId} ${bucket} ${result}`;
    const row = this.rows.get(key) ?? { appId, endpointId, bucket: new Date(bucket).toISOString(), result, ...NOTHING };
    this.rows.set(key, row);
    return row;
  }

  encode(): string {
    return JSON.stringify([...this.rows.values()]);
  }
}

/** A statement that adds the encoded `Tally` in `parameter`. Counters are the last thing that a transaction locks. */
export function addTallySql(parameter: string, appIds: string): string {
  return `
    insert into teslim.counter
      (app_id, endpoint_id, bucket, result, attempts, failures, total_ms, max_ms, succeeded, first_try, dead, skipped, dropped,
      delivered, missed, generation)
    select *, coalesce((
      select generation from teslim.counter
      where (app_id, endpoint_id, bucket, result) = ("appId", "endpointId", tally.bucket, tally.result) and ${inShard(appIds)}
      ${LATEST} for update
    ), 0) from (select * from json_to_recordset(${parameter}::json) as tally(
      "appId" text, "endpointId" text, bucket timestamptz, result text, attempts int, failures int, "totalMs" bigint, "maxMs" int,
      succeeded int, "firstTry" int, dead int, skipped int, dropped int, delivered int, missed int)
    order by 2, 3, 4) as tally
    on conflict (app_id, endpoint_id, bucket, result, generation) do update set ${nextGeneration('counter')},
      attempts = counter.attempts + excluded.attempts, failures = counter.failures + excluded.failures,
      total_ms = counter.total_ms + excluded.total_ms, max_ms = greatest(counter.max_ms, excluded.max_ms),
      succeeded = counter.succeeded + excluded.succeeded, first_try = counter.first_try + excluded.first_try,
      dead = counter.dead + excluded.dead, skipped = counter.skipped + excluded.skipped,
      dropped = counter.dropped + excluded.dropped,
      delivered = counter.delivered + excluded.delivered, missed = counter.missed + excluded.missed`;
}
