import { readdirSync, readFileSync } from 'node:fs';
import { join, parse } from 'node:path';
import { describe, expect, test } from 'vitest';
import { verifyPassword } from '@/lib/accounts/verify-password';
import { PACKAGE_ROOT } from '@/lib/base/package-root';
import { need } from '@/test/support/needs';
import { BREAKS } from './breaks';
import { fill, OPERATOR, PLACEHOLDER, startStage, type Values } from './stage';

// `npm run record-release` writes a release's two fixtures. Once it is out they never change: mend the code instead.
const FIXTURES = join(import.meta.dirname, 'fixtures');
const RELEASES = [...new Set(readdirSync(FIXTURES).map((file) => parse(file).name))];

/** Learns what each placeholder that is still unknown stands for in this run. */
function learn(recorded, actual, values: Values) {
  if (typeof recorded === 'object')
    return Object.keys(recorded ?? {}).forEach((key) => learn(recorded[key], actual?.[key], values));
  if (typeof recorded !== 'string') return;
  const parts = fill(recorded, values).split(PLACEHOLDER);
  const pattern = parts.map((part, index) => (index % 2 ? `(?<${part}>[\\w-]+)` : part.replace(/\W/g, '\\$&')));
  Object.assign(values, new RegExp(`^${pattern.join('')}$`).exec(actual)?.groups);
}

/** An answer may have gained fields since it was recorded. It may not have lost or changed one, but by `breaks`. */
async function replay({ startsAt, values: known, steps }, breaks, dump?: string) {
  const { ctx, take, receiverHost } = await startStage(startsAt, dump);
  const values = { ...known, receiver: receiverHost };
  for (const { outcome: original, ...step } of steps) {
    const recorded = breaks.reduce((outcome, { amend }) => (step.call && amend(step, outcome)) || outcome, original);
    const outcome = await take(fill(step, values));
    learn(recorded, outcome, values);
    expect(outcome, step.call).toMatchObject(fill(recorded, values));
  }
  return ctx;
}

describe.each(RELEASES)('release %s', (release) => {
  const read = (extension) => readFileSync(join(FIXTURES, `${release}.${extension}`), 'utf8');
  const { fromEmpty, fromDump } = JSON.parse(read('json'));
  const breaks = BREAKS[release] ?? [];

  test('each answer that has changed since is in the changelog', () => {
    const text = readFileSync(join(PACKAGE_ROOT, 'CHANGELOG.md'), 'utf8');
    for (const { changelog } of breaks) expect(text).toContain(changelog);
  });

  test('a publish that it answered is known by its Idempotency-Key after the upgrade', async ({ skip }) => {
    need('postgresql', skip);
    const { take } = await startStage(fromDump.startsAt, read('sql'));
    const { outcome, ...step } = fromEmpty.steps.find(({ key }) => key === 'the-order');
    expect(await take(step)).toMatchObject({ status: 202, answer: outcome.answer, received: [] });
  });

  test('its API calls get the same answers, and send the same webhooks', async ({ skip }) => {
    need('postgresql', skip);
    await replay(fromEmpty, breaks);
  });

  test('its database is upgraded with nothing lost, and carries on', async ({ skip }) => {
    need('postgresql', skip);
    const ctx = await replay(fromDump, breaks, read('sql'));
    expect(await verifyPassword(ctx, { ...OPERATOR, address: '127.0.0.1' })).toMatchObject({ operator: true });
  });
});
