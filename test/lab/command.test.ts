import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { PRESETS } from '@/policy/presets';
import cases from '@/test/cases/scenarios.json';
import { run, scratchFolder } from '@/test/support/command';

/** Runs the built command in a folder that holds these files. */
function teslim(line: string, files = {}) {
  const cwd = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), typeof content === 'string' ? content : JSON.stringify(content));
  }
  return run(line.split(' '), { cwd });
}

async function resultOf(line: string, files = {}) {
  const { code, stdout, stderr } = await teslim(`${line} --json`, files);
  expect([code, stderr]).toEqual([0, '']);
  return JSON.parse(stdout);
}

const ONE_FAILURE = { policy: 'svix', traffic: [{ type: 'order.created', count: 1 }], receiver: [{ status: 500 }] };

test.for(cases)('$name', async ({ scenario, expect: expected }) => {
  expect(await resultOf('simulate case.json', { 'case.json': scenario })).toMatchObject(expected);
});

test("the README's simulation is what its command prints", async () => {
  const readme = readFileSync('README.md', 'utf8');
  const [, line, output] = /```sh\nnpx teslim (simulate .*)\n```\n\n```text\n([^`]*)```/.exec(readme);
  expect(line).toBe('simulate --policy standard --policy restomenum --policy svix --outage 70h --every 1m');
  expect(await teslim(line)).toEqual({ code: 0, stdout: output, stderr: '' });
});

test('the example scenario in the docs prints what they show', async () => {
  const page = readFileSync('docs/policies.md', 'utf8');
  const [, scenario, line, output] = /```json\n([^`]*)```\n\n```sh\nnpx teslim (.*)\n```\n\n```text\n([^`]*)```/.exec(
    page,
  );
  expect(await teslim(line, { 'lunch.json': scenario })).toEqual({ code: 0, stdout: output, stderr: '' });
});

test('--seed turns jitter on, within its share, and one seed gives one run', async () => {
  const timesWith = async (seed) =>
    (await resultOf(`simulate case.json --seed ${seed}`, { 'case.json': ONE_FAILURE })).firstDelivery;
  const [first, again, other] = await Promise.all([1, 1, 2].map(timesWith));
  expect(again).toEqual(first);
  expect(other).not.toEqual(first);
  for (const [index, wait] of [5, 300, 1800, 7200, 18_000, 36_000, 36_000].entries())
    expect(Math.abs((first[index + 1] - first[index]) / wait - 1)).toBeLessThanOrEqual(0.2);
});

test("a scenario's policy is written in place, or a file beside it, or replaced by --policy", async () => {
  const twice = { timeout: '1s', success: ['2xx'], retry: { waits: ['7s'] } };
  const files = {
    'inline.json': { ...ONE_FAILURE, policy: twice },
    'plans/beside.json': { ...ONE_FAILURE, policy: 'twice.json' },
    'plans/twice.json': twice,
  };
  expect(await resultOf('simulate inline.json', files)).toMatchObject({ firstDelivery: [0, 7] });
  expect(await resultOf('simulate plans/beside.json', files)).toMatchObject({ policy: 'twice', attempts: 2 });
  expect(await resultOf('simulate inline.json --policy MuditaPOS --policy plans/twice.json', files)).toMatchObject([
    { policy: 'muditapos', attempts: 3 },
    { policy: 'twice', attempts: 2 },
  ]);
});

test('files saved on Windows read as clean ones do', async () => {
  const saved = (document) => `\ufeff${JSON.stringify(document, null, '\t').replaceAll('\n', '\r\n')}\r\n\r\n`;
  const files = { 'case.json': saved(ONE_FAILURE), 'svix.JSON': saved({ ...PRESETS.svix, timeout: ' 15 S' }) };
  expect(await resultOf('simulate case.json', files)).toMatchObject({ attempts: 8 });
  expect(await teslim('policy show svix.JSON', files)).toEqual(await teslim('policy show svix'));
});

test('policy show prints Markdown in either language, and keeps its warnings out of it', async () => {
  const files = { 'short.json': { ...PRESETS.muditapos, retry: { ...PRESETS.muditapos.retry, ceiling: '90s' } } };
  const { code, stdout, stderr } = await teslim('policy show short.json --lang TR', files);
  expect(code).toBe(0);
  expect(stdout).toMatch(/^# Teslimat sözleşmesi: short\n[^]*\| 200 \| 10 sn \| 2 \| 1 dk \|/);
  expect(stdout).not.toContain('warning');
  expect(stderr).toMatch(/^warning: retry.ceiling: .*3 denemenin yalnızca 2/);
});

const scenario = (changes) => ({ ...ONE_FAILURE, ...changes });

test.for([
  ['simulate', 'Give a scenario file, or an outage'],
  ['simulate --outage 3', 'a number and a unit'],
  ['simulate --outage 3h --every 0s', '--every must be longer than 0s'],
  ['simulate --outage 70h --every 1ms', 'has 259,200,000 messages, and the limit is 1,000,000'],
  ['simulate --outage 3h --policy stripe', '"stripe" is neither a file nor a preset (standard, '],
  ['simulate in.json --outage 3h', 'Give one or the other', ONE_FAILURE],
  ['simulate missing.json', 'There is no file "missing.json"'],
  ['simulate .', 'There is no file "."'],
  ['simulate in.json', '"" is neither a file nor a preset', scenario({ policy: '' })],
  ['simulate in.json', 'in.json is not valid JSON', '{"policy": "svix",}'],
  ['simulate in.json', 'in.json: must hold a JSON object', []],
  ['simulate in.json', 'policy: is needed', scenario({ policy: undefined })],
  ['simulate in.json', 'has 1,000,001 messages', scenario({ traffic: [{ type: 'a', count: 1_000_001 }] })],
  ['simulate in.json', 'traffic[0].count: must be a whole', scenario({ traffic: [{ type: 'a', count: -1 }] })],
  ['simulate in.json', 'receiver[0]: needs either "status" or "error"', scenario({ receiver: [{ from: '1m' }] })],
  [
    'simulate in.json',
    'until: comes before',
    scenario({ traffic: [{ type: 'a', count: 1, from: '2h' }], until: '1h' }),
  ],
  ['policy show in.json', 'in.json: retry.frist: is not a known field', { ...PRESETS.svix, retry: { frist: '1s' } }],
  ['policy show svix --lang de', 'It must be en or tr'],
] as const)('%s is refused in one line: %s', async ([line, cause, content = '']) => {
  const { code, stdout, stderr } = await teslim(line, { 'in.json': content });
  expect([code, stdout]).toEqual([1, '']);
  expect(stderr.trim().split('\n')).toEqual([expect.stringContaining(cause)]);
});
