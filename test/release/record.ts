import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findPostgres } from '@/cli/embedded/find-postgres';
import manifest from '@/package.json';
import { AFTER_DUMP, BEFORE_DUMP } from './scenario';
import { fill, startStage, type Values } from './stage';

const STARTS_AT = '2026-03-02T09:00:00.000Z';

// The messages that the scenario names itself have one digit, 32 times.
const MADE_UP_ID = /(?<![a-z])([a-z]+)_[0-9A-Z]{26}\b|\b(?!(\d)\2{31})[0-9a-f]{32}\b/g;

// A feed's iterator ends with a hash of such an id.
const FEED_MARK = /(?<=\.\d+-\d{13}-)[0-9a-f]{8}$/;

// No promise: wording, what the receiver's server and our HTTP client add, and the end of a random token.
const LEFT_OUT = new Set(['msg', 'errorDetail', 'responseHeaders', 'host', 'connection', 'user-agent', 'hint']);

function nameOf(kind: string, value: string, values: Values) {
  const names = Object.keys(values);
  const name =
    names.find((each) => values[each] === value) ??
    `${kind}${names.filter((each) => each.startsWith(kind)).length + 1}`;
  values[name] = value;
  return `{{${name}}}`;
}

/** An outcome without what may change, and with placeholders for what is made anew in each run. */
function generalise(outcome, values: Values) {
  // A signature covers the message's id, so it repeats only where the scenario chose that id.
  const isMadeUp = (headers) => 'webhook-id' in headers && headers['webhook-id'].search(MADE_UP_ID) === 0;
  const text = JSON.stringify(outcome, function (key, value) {
    if (LEFT_OUT.has(key) || (key.endsWith('signature') && isMadeUp(this))) return undefined;
    if (typeof value !== 'string') return value;
    if (key === 'detail' || value.startsWith('https://teslim.example')) return undefined;
    if (key === 'token') return nameOf('token', value, values);
    return value
      .replaceAll(values.receiver, '{{receiver}}')
      .replace(FEED_MARK, (mark) => nameOf('mark', mark, values))
      .replace(MADE_UP_ID, (id, kind = 'msg') => nameOf(kind, id, values));
  });
  return JSON.parse(text);
}

function dump(url: string) {
  const options = ['--schema=teslim', '--schema=teslim_queue', '--inserts', '--no-owner', url];
  const text = execFileSync(join(findPostgres().dir, 'pg_dump'), options, { encoding: 'utf8' });
  // Without its headings and psql's own commands, it is plain SQL that any client can run.
  return text.replace(/^(--\n-- .*\n--|\\(un)?restrict .*)\n/gm, '').replace(/\n{3,}/g, '\n\n');
}

async function record(stage, steps, known: Values) {
  const startsAt = new Date(stage.ctx.clock.now()).toISOString();
  const values = { ...known, receiver: stage.receiverHost };
  const recorded = [];
  for (const step of steps) {
    const outcome = await stage.take(fill(step, values));
    expect(outcome.status, step.call).toBeLessThan(500);
    recorded.push({ ...step, outcome: generalise(outcome, values) });
  }
  await stage.stop();
  return { recording: { startsAt, values: known, steps: recorded }, values };
}

test(`records the fixtures of release ${manifest.version}`, async () => {
  const fresh = await startStage(STARTS_AT);
  const { recording: fromEmpty, values } = await record(fresh, BEFORE_DUMP, {});
  const sql = dump(fresh.url);
  const restored = await startStage(new Date(fresh.ctx.clock.now()).toISOString(), sql);
  const { recording: fromDump } = await record(restored, AFTER_DUMP, values);

  const base = join(import.meta.dirname, 'fixtures', manifest.version);
  writeFileSync(`${base}.sql`, sql);
  writeFileSync(`${base}.json`, `${JSON.stringify({ fromEmpty, fromDump }, null, 1)}\n`);
});
