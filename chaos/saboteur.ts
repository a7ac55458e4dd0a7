import { setTimeout as sleep } from 'node:timers/promises';
import type pg from 'pg';
import type { ChildPostgres } from '@/cli/embedded/postgres';
import { QUEUE_SCHEMA } from '@/lib/jobs/add-jobs';
import { type Instant, MINUTE_MS, SECOND_MS } from '@/policy/time';
import { FROZEN_MS } from '@/worker/lanes/peers';
import type { Cluster, Member, Role } from './cluster';
import { ENDPOINTS } from './fleet';
import type { Arrival, Fault, FaultKind, Ledger, ReceiverFault } from './ledger';
import type { Network } from './network';
import type { Step } from './plan';
import type { Receiver } from './receiver';
import { until } from './until';

export type Targets = {
  cluster: Cluster;
  postgres: ChildPostgres;
  network: Network;
  receiver: Receiver;
  admin: pg.Pool;
};

const END_SESSIONS = `select pg_terminate_backend(pid) from pg_stat_activity where application_name = 'teslim'`;

const DELETE_JOBS = `
  delete from ${QUEUE_SCHEMA}._private_jobs where id in (select id from ${QUEUE_SCHEMA}._private_jobs for update skip locked)`;

// A process that cannot reach its database as it starts says so and ends.
const NEED_EVERY_PROCESS_UP: FaultKind[] = ['crash-postgres', 'cut-connections', 'end-sessions'];

// A receiver's fault strikes one endpoint in this many.
const TROUBLED_SHARE = 5;
const QUIET_MS = 2 * SECOND_MS;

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

  /** Waits for the faults that are still going on. */
  async finish(): Promise<void> {
    await Promise.all([...this.lingering, this.thawed, ...Object.values(this.starting)]);
  }

  private begin(kind: FaultKind, member?: Member): Fault {
    const fault = { kind, struckAt: Date.now(), endedAt: Infinity, pid: member?.pid, hits: member ? 1 : 0 };
    this.ledger.faults.push(fault);
    return fault;
  }

  private async during(kind: FaultKind, work: () => Promise<number>): Promise<void> {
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

  private async replace(kind: FaultKind, member: Member): Promise<void> {
    const fault = this.begin(kind, member);
    await this.targets.cluster.end(member, kind.startsWith('kill') ? 'SIGKILL' : 'SIGTERM');
    fault.endedAt = Date.now();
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
    const { postgres, cluster } = this.targets;
    const fault = Object.assign(this.begin('crash-postgres'), { hits: 1 });
    await postgres.stop('SIGQUIT');
    const from = Date.now();
    await sleep(downMs);
    fault.down = { from, until: Date.now() };
    await postgres.start();
    fault.endedAt = Date.now();

    const watching = cluster.serving().map(async (member) => {
      const recovered = await until(MINUTE_MS, () => this.hasRecovered(member, fault.endedAt));
      return { pid: member.pid, recoveredAt: recovered ? Date.now() : null };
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
