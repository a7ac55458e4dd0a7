import Table from 'cli-table3';
import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { checked, type NamedDocument, readJsonFile, readPolicy } from '@/cli/read-document';
import { CommandError } from '@/lib/base/errors';
import { wordingOf } from '@/policy/contract/wording';
import { DELIVERY_STATUSES } from '@/policy/delivery';
import { compilePolicy, policyDocument } from '@/policy/schema';
import { scenarioOfMishap } from '@/policy/simulator/mishaps';
import { COMMAND_MESSAGE_LIMIT, type Scenario, scenarioOfAtMost } from '@/policy/simulator/scenario';
import { catchUpMs, type Result, resultOfRun, settingOf } from '@/policy/simulator/simulate';
import { MINUTE_MS, SECOND_MS } from '@/policy/time';
import { says } from '@/text/issues';

export type SimulateOptions = { policy?: string[]; outage?: number; every?: number; seed?: number; json?: boolean };

type Plan = { scenario: Scenario; policies: NamedDocument[]; story: string };
type Column = Result & { policy: string };

// Twelve for each of the most messages that a scenario may have.
const REQUEST_LIMIT = 12_000_000;
const REPORTS = 24;

const scenarioSchema = scenarioOfAtMost(COMMAND_MESSAGE_LIMIT);
const { number, time } = wordingOf('en');

const LINES =
  'top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid';
const NO_LINES = { ...Object.fromEntries(LINES.split(' ').map((line) => [line, ''])), middle: '   ' };

function readPolicies(given: string[]): Promise<NamedDocument[]> {
  return Promise.all(given.map((each) => readPolicy(each)));
}

async function planOfFile(file: string, options: SimulateOptions): Promise<Plan> {
  if (options.outage !== undefined || options.every !== undefined) {
    throw new CommandError('invalid', '--outage and --every take the place of a scenario file. Give one or the other.');
  }
  const { policy, ...rest } = checked(z.looseObject({}, says('not-scenario')), await readJsonFile(file), file);
  const scenario = checked(scenarioSchema, rest, file);
  const plan = (policies: NamedDocument[]): Plan => ({ scenario, policies, story: file });
  if (options.policy) return plan(await readPolicies(options.policy));
  if (typeof policy === 'string') return plan([await readPolicy(policy, resolve(dirname(file), policy))]);
  return plan([{ name: 'custom', document: checked(z.object({ policy: policyDocument }), { policy }, file).policy }]);
}

async function planOfOutage({ outage, every = MINUTE_MS, policy = ['standard'] }: SimulateOptions): Promise<Plan> {
  if (outage === undefined)
    throw new CommandError('invalid', 'Give a scenario file, or an outage such as --outage 3h.');
  if (every === 0) throw new CommandError('invalid', '--every must be longer than 0s.');
  const document = scenarioOfMishap({ kind: 'outage', lengthMs: outage }, { type: 'order.created', everyMs: every });
  return {
    scenario: checked(scenarioSchema, document, 'This --outage and --every cannot be simulated'),
    policies: await readPolicies(policy),
    story: `503 for ${time(outage)}, a message every ${time(every)}`,
  };
}

function tableOf(columns: Column[], scenario: Scenario): string {
  const seconds = (value: number): string => time(Math.round(value) * SECOND_MS);
  const rows: [string, (column: Column) => string][] = [
    ['', ({ policy }) => policy],
    ...DELIVERY_STATUSES.toSorted((a, b) => Number(a === 'pending') - Number(b === 'pending')).map(
      (status): [string, (column: Column) => string] => [status, ({ deliveries }) => number(deliveries[status])],
    ),
    ['requests', ({ attempts }) => number(attempts)],
    ['of which probes', ({ probes }) => number(probes)],
    ['breaker openings', ({ transitions }) => number(transitions.filter(({ to }) => to === 'open').length)],
    [
      'disabled after',
      ({ transitions }) => transitions.flatMap(({ at, to }) => (to === 'disabled' ? seconds(at) : []))[0] ?? '-',
    ],
    ['longest wait', ({ longestWait, deliveries }) => (deliveries.succeeded > 0 ? seconds(longestWait) : '-')],
    [
      'time to catch up',
      (column) => {
        const ms = catchUpMs(column, scenario);
        return ms === null ? '-' : seconds(ms / SECOND_MS);
      },
    ],
  ];
  const table = new Table({
    chars: NO_LINES,
    style: { head: [], border: [], 'padding-left': 0, 'padding-right': 0 },
    colAligns: ['left', ...columns.map(() => 'right' as const)],
  });
  table.push(...rows.map(([label, cell]) => [label, ...columns.map(cell)]));
  return table.toString();
}

/**
 * How many requests a run makes is known only by running it: a breaker may spare nearly all that the retries allow.
 * So a long one says how far it is, and stops at a limit.
 */
export function simulateWithin({ name, document }: NamedDocument, scenario: Scenario, limit = REQUEST_LIMIT): Result {
  const setting = settingOf(scenario);
  let requests = 0;
  const receiver: typeof setting.receiver = (id, delivery, now) => {
    if (++requests > limit) {
      throw new CommandError(
        'invalid',
        `Under ${name}, this scenario passes the limit of ${number(limit)} requests after ${time(now)}. Give it fewer messages, or an earlier "until".`,
      );
    }
    if (requests % (limit / REPORTS) === 0) console.error(`${name}: ${number(requests)} requests after ${time(now)}`);
    return setting.receiver(id, delivery, now);
  };
  return resultOfRun(compilePolicy(document), { ...setting, receiver });
}

export async function simulateCommand(file: string | undefined, options: SimulateOptions): Promise<void> {
  const plan = await (file === undefined ? planOfOutage(options) : planOfFile(file, options));
  const scenario = { ...plan.scenario, seed: options.seed ?? plan.scenario.seed };
  const columns = plan.policies.map((policy) => ({ policy: policy.name, ...simulateWithin(policy, scenario) }));
  if (options.json) return console.log(JSON.stringify(columns.length === 1 ? columns[0] : columns));

  const messages = Object.values(columns[0]?.deliveries ?? {}).reduce((sum, count) => sum + count, 0);
  const jitter = scenario.seed === undefined ? 'no jitter' : `jitter from seed ${scenario.seed}`;
  console.log(
    `Simulation: ${plan.story} (${number(messages)} message${messages === 1 ? '' : 's'}, ${jitter})\n\n${tableOf(columns, scenario)}`,
  );
}
