import { execFile } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { createMonitoring } from '@/api/monitoring';
import { watchWrites } from '@/lib/monitoring/write-faults';
import { scratchFolder } from '@/test/support/command';
import { OPERATOR_KEY } from '@/test/support/context';
import { need } from '@/test/support/needs';
import { test } from '@/test/support/world';

const read = (path) => readFileSync(path, 'utf8');
const [RULES, CASES, DASHBOARD] = [
  'monitoring/alerts.yml',
  'test/monitoring/alert-cases.yml',
  'monitoring/dashboard.json',
];
const rules = parse(read(RULES)).groups.flatMap((group) => group.rules);
const queries = JSON.parse(read(DASHBOARD)).panels.flatMap(({ targets }) => targets.map(({ expr }) => expr));
const page = read('docs/on-call.md');

const all = (text, pattern) => [...new Set([...text.matchAll(pattern)].map((match) => match[1]))].sort();

test("promtool accepts the rules, the dashboard's queries and the page's set-up, and each alert fires in its case", async ({
  skip,
}) => {
  const promtool = (...args) => promisify(execFile)(need('prometheus', skip), args);
  await promtool('test', 'rules', CASES);
  const checks = parse(read(CASES)).tests.flatMap((each) => each.alert_rule_test);
  const fired = checks.filter((check) => check.exp_alerts).map((check) => check.alertname);
  expect(new Set(fired)).toEqual(new Set(rules.map(({ alert }) => alert)));

  const dir = scratchFolder();
  const recorded = queries.map((expr, index) => ({
    record: `q${index}`,
    expr: expr.replace('$__rate_interval', '5m'),
  }));
  writeFileSync(join(dir, 'panels.yml'), JSON.stringify({ groups: [{ name: 'panels', rules: recorded }] }));
  expect((await promtool('check', 'rules', join(dir, 'panels.yml'))).stdout).toContain(`${queries.length} rules found`);

  cpSync(RULES, join(dir, 'alerts.yml'));
  writeFileSync(join(dir, 'teslim.key'), 'key');
  writeFileSync(join(dir, 'prometheus.yml'), /^```yaml\n(.*?)^```/ms.exec(page)[1]);
  const { stdout } = await promtool('check', 'config', join(dir, 'prometheus.yml'));
  expect(stdout).toContain(`${rules.length} rules found`);
});

test('every metric and label that the rules and the dashboard name is in /metrics, and the page lists them all', async ({
  world,
}) => {
  onTestFinished(watchWrites(world.ctx));
  await world.endpoint();
  await world.publish('a');
  await world.settle();
  const headers = { authorization: `Bearer ${OPERATOR_KEY}` };
  const text = await (await createMonitoring(world.ctx).request('/metrics', { headers })).text();

  const served = all(text, /^(teslim_\w+)[{ ]/gm);
  expect(served).toEqual(expect.arrayContaining(all(read(RULES) + read(DASHBOARD), /\b(teslim_\w+)/g)));
  for (const expr of [...rules.map((rule) => rule.expr), ...queries]) {
    for (const [, labels, name] of expr.matchAll(/by \(([^)]*)\) \((?:\w+\()?(teslim_\w+)/g)) {
      for (const label of labels.split(', ').filter((each) => each !== 'job'))
        expect(text).toMatch(new RegExp(`^${name}\\{.*\\b${label}=`, 'm'));
    }
  }
  expect(all(page, /^\| `(teslim_\w+)/gm)).toEqual(all(text, /^# TYPE (\w+)/gm));
});

test('every alert has its section of the page, and the package ships all three', () => {
  expect(all(page, /^### (\w+)$/gm)).toEqual(rules.map(({ alert }) => alert).sort());
  for (const { alert, annotations } of rules)
    expect(annotations.runbook).toBe(`docs/on-call.md#${alert.toLowerCase()}`);
  expect(JSON.parse(read('package.json')).files).toEqual(expect.arrayContaining(['monitoring', 'docs/on-call.md']));
});
