import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { SERVICES } from '@/lib/alerts/services';
import { TRIGGERS } from '@/policy/alerts/facts';
import { CAUSES } from '@/policy/outcome';

/** The rows of the table whose first header is `header`, without their code marks. */
function table(page: string, header: string) {
  const found = readFileSync(`docs/${page}.md`, 'utf8')
    .split('\n\n')
    .find((block) => block.startsWith(`| ${header} `));
  const rows = found?.replaceAll('`', '').split('\n').slice(2) ?? [];
  return rows.map((row) => row.split(/ *\| */).slice(1, -1));
}

test('the docs list each service with its length, each trigger and each cause', () => {
  const lengths = Object.entries(SERVICES).map(([kind, { maxLength }]) => [kind, maxLength.toLocaleString('en')]);
  expect(table('alerts', '`kind`').map(([kind, , length]) => [kind, length])).toEqual(lengths);
  expect(table('alerts', 'Trigger').map(([trigger]) => trigger)).toEqual(TRIGGERS);
  expect(
    table('receiving', 'Error')
      .map(([cause]) => cause)
      .sort(),
  ).toEqual(CAUSES.toSorted());
});
