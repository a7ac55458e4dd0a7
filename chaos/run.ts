// npm run chaos [-- --short] [--citus] [--seed N]. docs/guarantees.md has the method.
import { randomInt } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import { findPostgres } from '@/cli/embedded/find-postgres';
import { MINUTE_MS } from '@/policy/time';
import { CITUS_BINDIR } from '@/test/support/citus';
import { type Check, count, seconds } from './checks/check';
import { CITUS_FAULTS, runCitusTrial } from './citus-trial';
import { judge, judgeCitus } from './judge';
import { MIXED_FAULTS } from './ledger';
import { CLOCK_STEPS, type LoneStep } from './plan';
import { runTrial } from './trial';

const DEATH: LoneStep = { kind: 'kill-worker' };
const FAILOVER: LoneStep = { kind: 'silent-failover' };

const FULL = {
  messages: 200_000,
  faults: 100,
  rounds: 8,
  perSecond: 600,
  lone: [DEATH, DEATH, DEATH, DEATH, DEATH, ...CLOCK_STEPS, FAILOVER, FAILOVER],
  limit: (ms: number) => ms,
};
// It runs on loaded machines, so it shows that things heal, and not how soon.
const SHORT = {
  messages: 3000,
  faults: MIXED_FAULTS.length,
  rounds: 1,
  perSecond: 200,
  lone: [DEATH, ...CLOCK_STEPS.slice(0, 2), FAILOVER],
  limit: () => MINUTE_MS,
};
const CITUS = { messages: 5000, faults: CITUS_FAULTS.length, perSecond: 100, limit: (ms: number) => ms };
const VIOLATIONS_SHOWN = 10;

function parseSeed(text: string): number {
  if (!/^\d{1,9}$/.test(text.trim())) throw new InvalidArgumentError('It must be a whole number of up to nine digits.');
  return Number(text);
}

function print({ claim, figures, violations }: Check): void {
  console.log(`${violations.length === 0 ? 'ok    ' : 'FAILED'}  ${claim}\n        ${figures}`);
  for (const violation of violations.slice(0, VIOLATIONS_SHOWN)) console.log(`        - ${violation}`);
  if (violations.length > VIOLATIONS_SHOWN)
    console.log(`        and ${count(violations.length - VIOLATIONS_SHOWN)} more`);
}

const command: Command = new Command('npm run chaos --')
  .option('--short', 'each kind of fault once, in about three minutes')
  .option('--citus', 'on a Citus cluster, from CITUS_BINDIR, whose nodes crash and whose shards move')
  .option('--seed <number>', 'repeats the faults of an earlier run', parseSeed)
  .parse();
const { short, citus, seed = randomInt(1e9) } = command.opts<{ short?: boolean; citus?: boolean; seed?: number }>();
const size = short ? SHORT : FULL;
if (citus && !CITUS_BINDIR)
  command.error('It did not run: set CITUS_BINDIR to the programs of a PostgreSQL with Citus.');
const programs = citus
  ? null
  : (findPostgres() ?? command.error('The chaos run needs PostgreSQL: apt-get install postgresql'));

// Leaving by `exit` kills the processes that were started, a frozen one included.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

const dir = mkdtempSync(join(tmpdir(), 'teslim-chaos-'));
const machine = `${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB`;
console.log(
  `Seed ${seed}, on ${machine}, Node ${process.version}, ${programs ? `PostgreSQL ${programs.major}` : 'Citus'}, in ${dir}\n`,
);

const ledger = await (programs ? runTrial({ ...size, seed }, programs, dir) : runCitusTrial({ ...CITUS, seed }, dir));
const checks = programs
  ? judge(ledger, { ...size, kinds: [...new Set([...MIXED_FAULTS, ...size.lone.map(({ kind }) => kind)])] })
  : judgeCitus(ledger, { ...CITUS, kinds: [...new Set(CITUS_FAULTS)] });
console.log();
checks.forEach(print);

const passed = checks.every(({ violations }) => violations.length === 0);
console.log(`\nSeed ${seed} ${passed ? 'passed' : 'FAILED'} in ${seconds(performance.now())}.`);
if (passed) {
  rmSync(dir, { recursive: true });
} else {
  writeFileSync(join(dir, 'ledger.json'), JSON.stringify(ledger));
  console.log(`The ledger and the logs are in ${dir}`);
}
process.exit(passed ? 0 : 1);
