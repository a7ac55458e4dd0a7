import type { Clock } from '@/lib/base/clock';
import type { Sql } from '@/lib/base/db/database';
import type { Instant } from '@/policy/time';

export const QUEUE_SCHEMA = 'teslim_queue';

/**
 * A lane to look at. It reads on from where it was, so it is told how early the new work is due: null if there is none,
 * and nothing if that is not known.
 */
export type LaneKey = [appId: string, endpointId: string, dueFrom?: Instant | null];

/**
 * The tables are the truth, and a job only says where to look. So a job may run twice, and a lost one costs time alone:
 * the sweeper finds lanes, and every other task also runs each minute with an empty payload, to finish whatever is left.
 */
export type Payloads = {
  wake: { lanes: LaneKey[] };
  outbox: Record<string, never>;
  alerts: { channelId?: string; appId?: string | null };
  recover: { recoveryId?: string; appId?: string };
  retract: Record<string, never>;
  hasten: Record<string, never>;
  purge: Record<string, never>;
  retention: Record<string, never>;
  upgrade: Record<string, never>;
};

export type TaskName = keyof Payloads;

export const TASK_NAMES: TaskName[] = [
  'wake',
  'outbox',
  'alerts',
  'recover',
  'retract',
  'hasten',
  'purge',
  'retention',
  'upgrade',
];

export type Job = {
  [Name in TaskName]: {
    task: Name;
    payload: Payloads[Name];
    /** It replaces any job that waits under the same key. A key stays locked until commit. */
    key?: string;
    timer?: { dueAt: Instant; clock: Clock };
  };
}[TaskName];

/**
 * A subquery that adds the jobs in `parameter`, which `encodeJobs` makes, for statements that do more than that.
 * Jobs on a message's way go before the rest. A timer's delay is added to the database's clock, which is the one that graphile-worker reads.
 */
export function addJobsSql(parameter: string): string {
  return `(select count(*)::int from ${QUEUE_SCHEMA}.add_jobs(array(
    select (task, payload, null, now() + "delayMs" * interval '1 ms', null, key, (task not in ('wake', 'outbox'))::int, null)::${QUEUE_SCHEMA}.job_spec
    from json_to_recordset(${parameter}::text::json) as job(task text, payload json, key text, "delayMs" float8)
  )) where ${parameter}::text <> '[]')`;
}

export function encodeJobs(jobs: Job[]): string {
  return JSON.stringify(
    jobs.map(({ task, payload, key, timer }) => ({
      task,
      // A moved clock finds its timers by `dueAt`.
      payload: timer ? { ...payload, dueAt: timer.dueAt } : payload,
      key,
      delayMs: timer ? timer.clock.realMsUntil(timer.dueAt) : 0,
    })),
  );
}

const ADD_JOBS = `select ${addJobsSql('$1')} as added`;

export async function addJobs(sql: Sql, jobs: Job[]): Promise<void> {
  if (jobs.length > 0) await sql(ADD_JOBS, [encodeJobs(jobs)]);
}
