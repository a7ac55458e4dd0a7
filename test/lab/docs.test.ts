import { readFileSync } from 'node:fs';
import { format, resolveConfig } from 'prettier';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { contractOf } from '@/policy/contract/contract';
import { markdownOfBlock, markdownTable } from '@/policy/contract/markdown';
import { code, wordingOf } from '@/policy/contract/wording';
import { PRESETS } from '@/policy/presets';
import { compilePolicy, policyDocument } from '@/policy/schema';
import { longestOutage } from '@/policy/simulator/longest-outage';
import { COMMAND_MESSAGE_LIMIT, PORTAL_MESSAGE_LIMIT } from '@/policy/simulator/scenario';

const FILE = 'docs/policies.md';
const page = readFileSync(FILE, 'utf8');

/** As in `retry.first`. A list is one field. */
const fieldsOf = ({ properties }, prefix = '') =>
  Object.entries(properties).flatMap(([name, field]) =>
    field.properties ? fieldsOf(field, `${name}.`) : [prefix + name],
  );
const FIELDS = fieldsOf(z.toJSONSchema(policyDocument, { io: 'input' }));

function presetTables() {
  const presets = Object.entries(PRESETS).map(([name, document]) => ({
    name,
    document,
    ...contractOf(name, document, 'en'),
  }));
  const summary = markdownTable(
    ['Preset', ...presets[0].facts.map(({ label }) => label), 'Longest outage survived'],
    presets.map(({ name, document, facts }) => [
      code(name),
      ...facts.map(({ value }) => value),
      wordingOf('en').time(longestOutage(compilePolicy(document)).lengthMs),
    ]),
  );
  // The other sections are what this page says of every policy.
  const own = ({ title, blocks }) =>
    title === 'Retries' || (title === 'Volume cap' && blocks.length > 1)
      ? blocks.filter(({ kind }) => kind === 'table')
      : [];
  const settings = (document) =>
    ['permanent', 'deliveryControl', 'retry', 'breaker', 'disable', 'cap', 'lifecycle', 'format', 'notices']
      .filter((rule) => document[rule])
      .map((rule) => {
        const fields = Object.entries(document[rule]).filter(([name]) => name !== 'classes');
        const grouped = FIELDS.some((field) => field.startsWith(`${rule}.`));
        const values = grouped
          ? fields.map(([name, value]) => `${code(name)} ${[value].flat().join(', ')}`)
          : [document[rule]].flat().map(code);
        return `- **${rule}:** ${values.join(grouped ? '; ' : ', ')}`;
      })
      .join('\n');
  const details = presets.flatMap(({ name, document, sections }) => [
    `### ${name}`,
    settings(document),
    ...sections.flatMap(own).map(markdownOfBlock),
  ]);
  return [summary, ...details].join('\n\n');
}

test("the presets' tables are what their contracts give", async () => {
  const generated = /(?<=<!-- Generated .* -->\n)[^]*(?=<!-- End of the generated part. -->)/;
  expect(page).toMatch(generated);
  const current = page.replace(generated, () => `\n${presetTables()}\n\n`);
  const formatted = await format(current, { ...(await resolveConfig(FILE)), filepath: FILE });
  await expect(formatted).toMatchFileSnapshot(`../../${FILE}`);
});

test('the page explains every field of a policy, and states the limits on a simulation', () => {
  expect(FIELDS).toContain('breaker.whileOpen');
  expect(FIELDS.filter((field) => !page.includes(`\n| ${code(field)} `))).toEqual([]);
  for (const limit of [COMMAND_MESSAGE_LIMIT, PORTAL_MESSAGE_LIMIT])
    expect(page).toContain(`${limit.toLocaleString('en')} messages`);
});

test("the page's example policy is valid", () => {
  expect(policyDocument.safeParse(JSON.parse(/```json\n([^`]*)```/.exec(page)[1])).error).toBeUndefined();
});
