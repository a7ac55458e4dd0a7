import { type SteadyClock, systemClock } from '@/lib/base/clock';
import type { ServerWatch } from '@/lib/base/db/watch-server';
import { QUEUE_SCHEMA } from '@/lib/base/jobs/add-jobs';
import type { Context } from '@/lib/context';
import { CLOCK_JUMP_MS, type ClockReading, followsJump, serverAheadMs } from '@/policy/clock';
import { type Instant, MINUTE_MS, SECOND_MS } from '@/policy/time';

/** How far the running processes are ahead of the database's clock since it jumped, and its time when one said so. */
type Lead = { leadMs: number; at: Instant };

const LEAD = 'clock-lead';

const SAVE_LEAD = `
  insert into teslim.setting (name, value) values ('${LEAD}', $1) on conflict (name) do update set value = $1`;

// The queue runs by the database's clock. A job that is no timer was due when it was added.
const RESET_TIMERS = `
  update ${QUEUE_SCHEMA}._private_jobs
  set run_at = now() + coalesce((payload->>'dueAt')::float8 - $1, 0) * interval '1 ms'
  where id in (select id from ${QUEUE_SCHEMA}._private_jobs where locked_at is null for update skip locked)`;

const inSeconds = (ms: number): number => Math.round(ms / SECOND_MS);

/** Sets the clock by the database's, and keeps it so at each of the watch's pings. */
export async function keepTime({ db, log }: Context, clock: SteadyClock, watch: ServerWatch): Promise<void> {
  const saved = await db.prisma.setting.findUnique({ where: { name: LEAD } });
  const others = saved && (JSON.parse(saved.value) as Lead);
  const note = (err: unknown): void => log.debug({ err }, 'Could not pass on a jump of the clock');
  let leadMs = 0;
  /** Until a reading has been exact enough, a large correction is no jump. */
  let set = false;
  let machineOffMs = 0;

  function onJump(jumpMs: number, reading: ClockReading): void {
    const follows = followsJump(clock.now(), systemClock.now(), reading);
    if (follows) clock.correct(serverAheadMs(clock.now(), reading));
    leadMs = follows ? 0 : leadMs - jumpMs;
    log.warn(
      { seconds: inSeconds(jumpMs) },
      follows
        ? "The database's clock has jumped, and this machine's agrees with it. Teslim follows them."
        : "The database's clock has jumped. Teslim keeps the time that it had.",
    );
    db.sql(RESET_TIMERS, [clock.now()]).catch(note);
  }

  function warnOfMachine(): void {
    const offMs = systemClock.now() - clock.now();
    if (Math.abs(offMs - machineOffMs) <= CLOCK_JUMP_MS) return;
    machineOffMs = offMs;
    if (Math.abs(offMs) <= CLOCK_JUMP_MS) return;
    log.warn({ aheadSeconds: inSeconds(offMs) }, "This machine's clock is off. Teslim goes by the database's.");
  }

  watch.onReading = (reading): void => {
    if (!set && others && Math.abs(reading.serverNow - others.at) < MINUTE_MS) leadMs = others.leadMs;
    const aheadMs = serverAheadMs(clock.now() - leadMs, reading);
    if (set && Math.abs(aheadMs) > CLOCK_JUMP_MS) onJump(aheadMs, reading);
    else clock.correct(aheadMs);
    set ||= reading.roundTripMs < CLOCK_JUMP_MS / 2;
    const hadLead = leadMs !== 0;
    if (Math.abs(leadMs) <= CLOCK_JUMP_MS) leadMs = 0;
    // For the processes that start meanwhile.
    if (hadLead) db.sql(SAVE_LEAD, [JSON.stringify({ leadMs, at: reading.serverNow } satisfies Lead)]).catch(note);
    warnOfMachine();
  };
  await watch.check();
}
