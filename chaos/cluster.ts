import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Pool } from 'undici';
import { launch, type Running } from '@/bench/processes';
import { ENV } from '@/bench/stage';
import type { Instant } from '@/policy/time';
import type { Ledger } from './ledger';

export type Role = 'web' | 'worker';

export type Member = Running & {
  role: Role;
  http: Pool;
  frozen: boolean;
  log: { warnedAt: Instant; clockWarnedAt: Instant };
  shiftClock(ms: number): void;
};

// So that a process that hangs fails a check, instead of holding up the run.
const ANSWER_MS = 30_000;

/** The `teslim` processes. Nothing here restarts one that ends by itself. */
export class Cluster {
  private readonly members = new Set<Member>();
  private started = 0;

  constructor(
    private readonly databaseUrl: string,
    private readonly dir: string,
    private readonly exits: Ledger['exits'],
  ) {}

  /** Those that are in service, oldest first. */
  serving(role?: Role): Member[] {
    return [...this.members].filter((member) => !member.frozen && member.role === (role ?? member.role));
  }

  async add(role: Role, shiftMs = 0): Promise<Member> {
    const preload = role === 'worker' ? ['--import', './chaos/name-sender.mjs'] : [];
    const log = { warnedAt: 0, clockWarnedAt: 0 };
    const shiftFile = join(this.dir, `shift-${++this.started}`);
    writeFileSync(shiftFile, String(shiftMs));
    const running = await launch(
      process.execPath,
      ['--import', './chaos/shift-clock.mjs', ...preload, 'dist/teslim.js', role, '--host', '127.0.0.1', '--port', '0'],
      /"url":"([^"]+)","msg":"\w+ is running"/,
      { ...ENV, DATABASE_URL: this.databaseUrl, TESLIM_LOG_LEVEL: 'info', CHAOS_SHIFT_FILE: shiftFile },
      (line) => {
        appendFileSync(join(this.dir, 'teslim.log'), `${line}\n`);
        if (line.includes('"level":"info"')) return;
        log.warnedAt = Date.now();
        if (/"msg":"[^"]*clock/i.test(line)) log.clockWarnedAt = Date.now();
      },
    );
    const member = {
      ...running,
      role,
      http: new Pool(running.address, { headersTimeout: ANSWER_MS }),
      frozen: false,
      log,
      shiftClock(ms: number): void {
        writeFileSync(shiftFile, String(ms));
        running.signal('SIGUSR2');
      },
    };
    this.members.add(member);
    void member.exited.then((code) => {
      this.members.delete(member);
      this.exits.push({ pid: member.pid, at: Date.now(), code });
    });
    return member;
  }

  /** Takes it out of service and signals it. As an orchestrator would, it kills one that has not ended in 30 s. */
  async end(member: Member, signal: 'SIGKILL' | 'SIGTERM'): Promise<void> {
    this.members.delete(member);
    member.signal(signal);
    const deadline = setTimeout(() => member.signal('SIGKILL'), ANSWER_MS);
    await member.exited;
    clearTimeout(deadline);
  }

  async close(): Promise<void> {
    await Promise.all([...this.members].map((member) => this.end(member, 'SIGKILL')));
  }
}
