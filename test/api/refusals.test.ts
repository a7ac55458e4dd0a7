import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { ROUTE_GROUPS } from '@/api/app';
import { PACKAGE_ROOT } from '@/lib/base/package-root';
import { placeholdersOf } from '@/test/support/placeholders';
import { becauseOf } from '@/text/issues';
import { AREAS, portalText, REASONS, refusalText } from '@/text/refusals';

const reasons = Object.entries(REASONS);
const wordsOf = (text: string) => text.replace(/\{\w+\}/g, '').match(/\b[a-z]+ [a-z]+ [a-z]+\b/g) ?? [];

test('each reason has one wording', () => {
  expect(AREAS.flatMap(Object.keys)).toEqual(Object.keys(REASONS));
});

test('each reason has a Turkish wording of its own, which uses no value that the English lacks', () => {
  const faults = reasons.flatMap(([reason, { en, tr = '', portal = en }]) => {
    if (!/\p{L}/u.test(tr)) return `${reason} has no Turkish`;
    const copied = wordsOf(tr).find((words) => en.includes(words) && !/teslim/.test(words));
    if (copied) return `${reason} has English in its Turkish: ${copied}`;
    const unknown = [tr, portal].flatMap(placeholdersOf).filter((name) => !placeholdersOf(en).includes(name));
    return unknown.map((name) => `${reason} has no value for ${name}`);
  });
  expect(faults).toEqual([]);
});

test('each wording can be written out', () => {
  for (const [reason, { en }] of reasons) {
    const params = Object.fromEntries(placeholdersOf(en).map((name) => [name, 2]));
    const written = [
      refusalText('en', reason, params),
      portalText('en', reason, params),
      portalText('tr', reason, params),
    ];
    expect(written.join(), reason).not.toMatch(/\{\w+\}/);
  }
});

test('each reason is given somewhere', () => {
  const folders = ['api', 'cli', 'client', 'components', 'lib', 'policy', 'worker', 'text/issues.ts'];
  const files = execFileSync('find', [...folders, '-name', '*.ts*', '-not', '-path', '*/generated/*'], {
    cwd: PACKAGE_ROOT,
    encoding: 'utf8',
  });
  const source = files
    .trim()
    .split('\n')
    .map((file) => readFileSync(join(PACKAGE_ROOT, file), 'utf8'))
    .join();
  expect(Object.keys(REASONS).filter((reason) => !source.includes(`'${reason}'`))).toEqual([]);
});

const WRONG_VALUES = [
  ...[undefined, null, true, -1, 0, 1.5, 1e30, [], [[]], [1], [''], ['a b'], {}, { '': '' }, { 'a b': {} }],
  ...['', ' ', '-1', '1.5', 'a b/ç*', '2026-13-40', 'x'.repeat(5000), Array(2000).fill('a')],
];

/** A schema and every schema inside it, each with its place. */
function* schemasIn(schema, place: string, seen = new Set()) {
  if (!schema || seen.has(schema)) return;
  seen.add(schema);
  const { shape = {}, options = [], innerType, element, keyType, valueType, in: before, out } = schema._zod.def;
  yield [place, schema];
  for (const [name, field] of Object.entries(shape)) yield* schemasIn(field, `${place}.${name}`, seen);
  // A union's branch and a pipe's end are judged through the whole, since they never see a caller's value alone.
  for (const inner of [innerType, element, keyType, valueType]) yield* schemasIn(inner, place, seen);
  for (const part of [...options, before, out]) yield* [...schemasIn(part, place, seen)].slice(1);
}

function unwordedIn(root, name: string): string[] {
  return [...schemasIn(root, name)].flatMap(([place, schema]) =>
    WRONG_VALUES.flatMap((value) => schema.safeParse(value, { reportInput: true }).error?.issues ?? [])
      // The body's reader wraps these, whatever they hold, before a schema sees them.
      .filter((issue) => !/\.(payload|payloadFilter|schemas|spec)$/.test([place, ...issue.path].join('.')))
      .filter((issue) => becauseOf(issue).reason === 'invalid')
      .map(
        (issue) => `${[place, ...issue.path.filter((step) => typeof step === 'string')].join('.')}: ${issue.message}`,
      ),
  );
}

test('the walk finds a check that has no wording', () => {
  const schema = z.object({ list: z.array(z.object({ name: z.string().refine(() => false, 'is not liked') })) });
  expect(unwordedIn(schema, 'body')).toContain('body.list.name: is not liked');
});

test('whatever is wrong with a field of any route, the refusal has a reason that says what', () => {
  const unworded = Object.values(ROUTE_GROUPS)
    .flat()
    .flatMap((route) =>
      ['params', 'query', 'body'].flatMap((part) => unwordedIn(route[part], `${route.path} ${part}`)),
    );
  expect([...new Set(unworded)]).toEqual([]);
});
