import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type pg from 'pg';
import type { ChildPostgres } from '@/cli/embedded/postgres';
import { QUEUE_SCHEMA } from '@/lib/base/jobs/add-jobs';
import { FROZEN_MS } from '@/lib/engine/lanes/peers';
import { type Instant, MINUTE_MS, SECOND_MS } from '@/policy/time';
import { CATCH_UP_MS } from './checks/backlog';
import { FAILOVER_MS, TAKEOVER_MS } from './checks/resumption';
import type { Cluster, Member, Role } from './cluster';
import type { Disk } from './disk';
import { ENDPOINTS } from './fleet';
import { type Arrival, CALM_MS, type Fault, type FaultKind, type Ledger, type ReceiverFault } from './ledger';
import type { Network } from './network';
import type { ClockStep, LoneStep, Step } from './plan';
import { probe } from './probe';
import type { Receiver } from './receiver';
import { until } from './until';

export type Targets = {
  cluster: Cluster;
  postgres: ChildPostgres;
  dataDir: string;
  /** A run on a Citus cluster has none. */
  disk?: Disk;
  network: Network;
  receiver: Receiver;
  admin: pg.Pool;
};

const END_SESSIONS = `select pg_terminate_backend(pid) from pg_stat_activity where application_name = 'Teslim'`;

const DELETE_JOBS = `
  delete from ${QUEUE_SCHEMA}._private_jobs where id in (select id from ${QUEUE_SCHEMA}._private_jobs for update skip locked)`;

// A process that cannot reach its database as it starts says so and ends.
const NEED_EVERY_PROCESS_UP: FaultKind[] = [
  'crash-postgres',
  'full-disk',
  'read-only',
  'cut-connections',
  'end-sessions',
];

const FIND_BACKLOG = `
  select from teslim.pending_delivery where attempt_count = 0 and created_at < now() - interval '${CALM_MS} ms' limit 1`;

// A receiver's fault strikes one endpoint in this many.
const TROUBLED_SHARE = 5;
const QUIET_MS = 2 * SECOND_MS;
const SHIFTED_MS = 6 * SECOND_MS;
const WARNING_MS = 20 * SECOND_MS;

/**
 * Strikes the faults. A freeze or a receiver's fault goes on behind those that follow. The others end first, so a
 * duplicate after a SIGTERM has no outage to hide behind.
 */
export class Saboteur {
  private readonly lingering: Promise<void>[] = [];
  private readonly starting: Partial<Record<Role, Promise<Member>>> = {};
  private thawed = Promise.resolve();

  constructor(
    private readonly targets: Targets,
    private readonly ledger: Ledger,
  ) {}

  async strike({ kind, whom, howLong }: Step): Promise<void> {
    if (NEED_EVERY_PROCESS_UP.includes(kind)) await Promise.all(Object.values(this.starting));
    switch (kind) {
      case 'kill-web':
      case 'term-web':
        return this.replace(kind, await this.choose('web', whom));
      case 'kill-worker':
      case 'term-worker':
        return this.replace(kind, await this.choose('worker', whom));
      case 'freeze-worker':
        return this.freeze(whom, FROZEN_MS + (2 + 8 * howLong) * SECOND_MS);
      case 'crash-postgres':
        // One outage in three outlasts every lease.
        return this.crash(howLong > 2 / 3 ? FROZEN_MS + SECOND_MS : (1 + 3 * howLong) * SECOND_MS);
      case 'full-disk':
        return this.fillDisk((2 + 4 * howLong) * SECOND_MS);
      case 'read-only':
        return this.makeStandby((2 + 4 * howLong) * SECOND_MS);
      case 'cut-connections':
        return this.during(kind, () => this.targets.network.cut((0.1 + howLong) * SECOND_MS));
      case 'end-sessions':
        return this.during(kind, async () => (await this.targets.admin.query(END_SESSIONS)).rowCount ?? 0);
      case 'delete-jobs':
        return this.during(kind, () => this.deleteJobs((0.5 + howLong) * SECOND_MS));
      default:
        return this.trouble(kind, whom, (6 + 4 * howLong) * SECOND_MS);
    }
  }

  /** Waits for calm and for the earlier faults' backlog to go, strikes, and lets the time pass that the fault's effect is allowed. */
  async strikeAlone(step: LoneStep, whom: number): Promise<void> {
    await this.finish();
    const calmAt = Math.max(...this.ledger.faults.map(({ endedAt }) => endedAt)) + CALM_MS;
    await until(MINUTE_MS, () => Date.now() > calmAt);
    const waitedFrom = Date.now();
    await until(CATCH_UP_MS, async () => (await this.targets.admin.query(FIND_BACKLOG)).rowCount === 0);
    this.ledger.catchUpsMs.push(Date.now() - waitedFrom);
    switch (step.kind) {
      case 'kill-worker':
        await this.replace(step.kind, await this.choose('worker', whom));
        return sleep(TAKEOVER_MS);
      case 'silent-failover':
        return this.failOver();
      default:
        return this.shiftClock(step, whom);
    }
  }

  /** Waits for the faults that are still going on. */
  async finish(): Promise<void> {
    await Promise.all([...this.lingering, this.thawed, ...Object.values(this.starting)]);
  }

  begin(kind: FaultKind, member?: Member): Fault {
    const fault = { kind, struckAt: Date.now(), endedAt: Infinity, pid: member?.pid, hits: member ? 1 : 0 };
    this.ledger.faults.push(fault);
    return fault;
  }

  async during(kind: FaultKind, work: () => Promise<number>): Promise<void> {
    const fault = this.begin(kind);
    fault.hits = await work();
    fault.endedAt = Date.now();
  }

  /** A worker is struck with a request in flight, if it makes one soon. */
  private async choose(role: Role, whom: number): Promise<Member> {
    await this.starting[role];
    const members = this.targets.cluster.serving(role);
    const member = members[Math.floor(whom * members.length)];
    if (!member) throw new Error(`Every ${role} process has ended by itself.`);
    const { arrivals } = this.ledger;
    const before = arrivals.length;
    const isItsRequest = ({ pid, answer }: Arrival): boolean => pid === member.pid && !answer;
    if (role === 'worker') await until(3 * SECOND_MS, () => arrivals.slice(before).some(isItsRequest));
    return member;
  }

  private async end(kind: FaultKind, member: Member): Promise<void> {
    const fault = this.begin(kind, member);
    await this.targets.cluster.end(member, kind.startsWith('kill') ? 'SIGKILL' : 'SIGTERM');
    fault.endedAt = Date.now();
  }

  private async replace(kind: FaultKind, member: Member): Promise<void> {
    await this.end(kind, member);
    this.starting[member.role] = this.targets.cluster.add(member.role);
  }

  private async freeze(whom: number, lengthMs: number): Promise<void> {
    await this.thawed;
    const member = await this.choose('worker', whom);
    const fault = this.begin('freeze-worker', member);
    member.frozen = true;
    member.signal('SIGSTOP');
    this.thawed = sleep(lengthMs).then(() => {
      member.signal('SIGCONT');
      member.frozen = false;
      fault.endedAt = Date.now();
    });
  }

  private async crash(downMs: number): Promise<void> {
    const { postgres } = this.targets;
    const fault = Object.assign(this.begin('crash-postgres'), { hits: 1 });
    await postgres.stop('SIGQUIT');
    const from = Date.now();
    await sleep(downMs);
    fault.down = { from, until: Date.now() };
    await postgres.start();
    await this.endOutage(fault);
  }

  private async fillDisk(lengthMs: number): Promise<void> {
    const { disk, admin } = this.targets;
    if (!disk) throw new Error('This run has no disk to fill.');
    const { publishes } = this.ledger;
    const [fault, before] = [this.begin('full-disk'), publishes.length];
    await disk.fill(admin);
    // The tables first use up the room that they have.
    await until(
      MINUTE_MS,
      () => (fault.hits = publishes.slice(before).filter(({ status }) => status !== 202).length) > 0,
    );
    await sleep(QUIET_MS);
    await this.watchUnwritable(fault, lengthMs);
    await disk.free(admin);
    await this.endOutage(fault);
  }

  /** As when the address leads to a replica before it is promoted. Sessions live through the promotion. */
  private async makeStandby(lengthMs: number): Promise<void> {
    const { postgres, dataDir, admin } = this.targets;
    const fault = Object.assign(this.begin('read-only'), { hits: 1 });
    await postgres.stop();
    writeFileSync(join(dataDir, 'standby.signal'), '');
    await postgres.start();
    await this.watchUnwritable(fault, lengthMs);
    await admin.query('select pg_promote()');
    await this.endOutage(fault);
  }

  private async watchUnwritable(fault: Fault, lengthMs: number): Promise<void> {
    const from = Date.now();
    const probes = await probe(this.targets.cluster.serving(), lengthMs);
    fault.unwritable = { from, until: Date.now(), probes };
  }

  /** It lasts past its limit, since a silent connection that lay idle may do its harm late. */
  private async failOver(): Promise<void> {
    const fault = this.begin('silent-failover');
    fault.hits = this.targets.network.silence();
    await sleep(FAILOVER_MS + SECOND_MS);
    await this.endOutage(fault);
    fault.endedAt = Date.now();
  }

  /** A skewed process is one more, which starts with a wrong clock. A clock that jumps is set right again. */
  private async shiftClock({ kind, role, shiftMs }: ClockStep, whom: number): Promise<void> {
    const fault = Object.assign(this.begin(kind), { hits: 1 });
    const member = await (kind === 'skew-clock' ? this.targets.cluster.add(role, shiftMs) : this.choose(role, whom));
    fault.pid = member.pid;
    member.shiftClock(shiftMs);
    await sleep(SHIFTED_MS);
    fault.shift = { ms: shiftMs, warned: await until(WARNING_MS, () => member.log.clockWarnedAt >= fault.struckAt) };
    if (kind === 'skew-clock') await this.end(`term-${role}`, member);
    else member.shiftClock(0);
    await sleep(QUIET_MS);
    fault.endedAt = Date.now();
  }

  /** Waits for every process to be at work again. */
  async endOutage(fault: Fault): Promise<void> {
    fault.endedAt = Date.now();
    const watching = this.targets.cluster.serving().map(async (member) => {
      const recovered = await until(MINUTE_MS, () => this.hasRecovered(member, fault.endedAt));
      return { pid: member.pid, role: member.role, recoveredAt: recovered ? Date.now() : null };
    });
    fault.survivors = await Promise.all(watching);
  }

  /** It has accepted or sent a message, and has stopped warning: the sweeper alone would keep a broken worker sending. */
  private hasRecovered({ role, pid, log }: Member, since: Instant): boolean {
    const { publishes, arrivals } = this.ledger;
    const workedAt =
      role === 'web'
        ? publishes.findLast((publish) => publish.pid === pid && publish.status === 202)?.endedAt
        : arrivals.findLast((arrival) => arrival.pid === pid)?.at;
    return (workedAt ?? 0) > since && Date.now() - log.warnedAt > QUIET_MS;
  }

  private async deleteJobs(lengthMs: number): Promise<number> {
    let rows = 0;
    const endAt = Date.now() + lengthMs;
    await until(10 * SECOND_MS, async () => {
      rows += (await this.targets.admin.query(DELETE_JOBS)).rowCount ?? 0;
      return rows > 0 && Date.now() > endAt;
    });
    return rows;
  }

  private async trouble(kind: ReceiverFault, whom: number, lengthMs: number): Promise<void> {
    const { troubles } = this.targets.receiver;
    const endpoints = ENDPOINTS.filter((_, index) => index % TROUBLED_SHARE === Math.floor(whom * TROUBLED_SHARE));
    const fault = this.begin(kind);
    const trouble = { fault, endpoints: new Set(endpoints) };
    troubles.push(trouble);
    await until(MINUTE_MS, () => fault.hits > 0);
    this.lingering.push(
      sleep(lengthMs).then(() => {
        troubles.splice(troubles.indexOf(trouble), 1);
        fault.endedAt = Date.now();
      }),
    );
  }
}
