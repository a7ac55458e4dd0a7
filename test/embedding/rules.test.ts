import fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { createTranslator } from 'use-intl/core';
import { expect, test } from 'vitest';
import { publicKeyFiles } from '@/components/guide/public-key-recipes';
import { RECIPES, withPrefix } from '@/components/guide/recipes';
import { readSettings } from '@/lib/base/settings';
import { accentOf } from '@/policy/brand-color';
import { TEST_ENV } from '@/test/support/context';
import { placeholdersOf } from '@/test/support/placeholders';
import { withValues } from '@/text/brand';
import { TEXTS } from '@/text/portal';
import { portalText, REASONS } from '@/text/refusals';

const channels = (hex: string) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));

function contrast(...colors: number[][]) {
  const [darker, lighter] = colors
    .map((rgb) => rgb.map((value) => (value <= 10 ? value / 255 / 12.92 : ((value / 255 + 0.055) / 1.055) ** 2.4)))
    .map(([red, green, blue]) => 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05)
    .sort((a, b) => a - b);
  return lighter / darker;
}

test.for(['light', 'dark'] as const)('any colour keeps text readable in the %s theme of the stylesheet', (theme) => {
  const css = readFileSync('app/globals.css', 'utf8');
  const ofTheme = (name: string) =>
    channels(new RegExp(`--color-${name}: light-dark\\((#\\w+), (#\\w+)\\)`).exec(css)[theme === 'light' ? 1 : 2]);
  const grounds = ['canvas', 'surface', 'sunken', 'good-soft', 'warn-soft', 'bad-soft'].map(ofTheme);
  const texts = ['ink', 'muted'].map(ofTheme);
  const colors = fc.integer({ min: 0, max: 0xffffff }).map((value) => `#${value.toString(16).padStart(6, '0')}`);
  const readable = fc.property(colors, (color) => {
    const { accent, soft, onAccent } = Object.fromEntries(
      Object.entries(accentOf(color, theme)).map(([part, hex]) => [part, channels(hex)]),
    );
    const hovered = grounds.map((ground) => accent.map((value, at) => Math.round(value + (ground[at] - value) * 0.1)));
    const ratios = [
      ...[soft, ...grounds].map((ground) => contrast(accent, ground)),
      ...[accent, ...hovered].map((button) => contrast(onAccent, button)),
      ...texts.map((text) => contrast(text, soft)),
    ];
    expect(Math.min(...ratios)).toBeGreaterThanOrEqual(4.5);
  });
  const examples = ['#000000', '#ffffff', '#ffff00', '#0000ff', '#777777'].map((color): [string] => [color]);
  fc.assert(readable, { seed: 18, numRuns: 1000, examples });
});

test('a colour that is readable already stays as it is', () => {
  expect([accentOf('#2445b5', 'light').accent, accentOf('#ffe01b', 'dark').accent]).toEqual(['#2445b5', '#ffe01b']);
});

test("a brand's name stays text in a message", () => {
  const names = fc.string({ unit: fc.constantFrom(...'\'{}<>#$&\\"b/ '), minLength: 1, maxLength: 8 });
  const staysText = fc.property(names, (brand) => {
    const messages = withValues({ plain: '{brand} is', chosen: '{n, select, other {{brand}}} {n}' }, { brand });
    const t = createTranslator({ locale: 'en', messages });
    expect([t('plain'), t('chosen', { n: 'x' })]).toEqual([`${brand} is`, `${brand} x`]);
  });
  fc.assert(staysText, { seed: 18, numRuns: 1000 });
});

// In Turkish, "teslim" is also the ordinary word for delivery.
const OWN_NAME = { en: /teslim/i, tr: /TESLIM|\bTeslim(?![a-zı]| edil| oranı)|teslim[- ](?!e[dt])/ };

/** Only an operator sees these, and each names a setting or a command. */
const FOR_OPERATORS = /TESLIM_(API_KEY|DEFAULT_POLICY|PROXY_URL)|teslim (admin|worker|import)/;

test.for(['en', 'tr'] as const)('under a brand, no text for a developer names Teslim in %s', (locale) => {
  const messages = withValues(TEXTS[locale], { brand: 'Acme', prefix: 'acme' });
  const t = createTranslator({ locale, messages });
  const valuesFor = (text: string) =>
    Object.fromEntries(placeholdersOf(text).map((name) => (name[0] === '<' ? [name.slice(1, -1), String] : [name, 2])));
  const written = (texts: object, prefix = ''): string[] =>
    Object.entries(texts).flatMap(([name, text]) => {
      if (typeof text !== 'string') return written(text, `${prefix}${name}.`);
      // Every branch of a choice is read, unless the choice is by the brand.
      return text.includes('{brand, select') ? t.markup((prefix + name) as never, valuesFor(text) as never) : text;
    });
  const refusals = Object.entries(REASONS).map(([reason, { en }]) =>
    portalText(locale, reason as never, { ...valuesFor(en), brand: 'Acme' }, 'Acme'),
  );
  const all = [...written(messages), ...refusals];
  expect(all.filter((text) => text.includes('Acme')).length).toBeGreaterThan(30);
  expect(all.filter((text) => OWN_NAME[locale].test(text) && !FOR_OPERATORS.test(text))).toEqual([]);
  expect(all.filter((text) => locale === 'tr' && /Acme['’]/.test(text))).toEqual([]);
});

test('every recipe reads the headers of the prefix', () => {
  const files = Object.entries(RECIPES).flatMap(([name, { files }]) => [...files, ...publicKeyFiles(name as never)]);
  const code = files.map((file) => withPrefix(file.code, 'X-Acme')).join();
  expect(code).not.toMatch(/teslim/i);
  for (const name of ["'x-acme-test'", "'HTTP_X_ACME_TEST'"]) expect(code).toContain(name);
});

test('origins and the prefix are read as people type them, or refused by name', () => {
  const read = (env) => readSettings({ ...TEST_ENV, ...env });
  expect(read({})).toMatchObject({ embedOrigins: [], headerPrefix: 'teslim' });
  expect(
    read({
      TESLIM_EMBED_ORIGINS: 'HTTPS://App.Example.com:443/, http://localhost:3000,',
      TESLIM_HEADER_PREFIX: 'Acme-',
    }),
  ).toMatchObject({ embedOrigins: ['https://app.example.com', 'http://localhost:3000'], headerPrefix: 'Acme' });
  for (const origin of [
    '*',
    'null',
    'a.example',
    'https://*.example.com',
    'https://a.example/x',
    'https://a.example;x',
  ])
    expect(() => read({ TESLIM_EMBED_ORIGINS: origin }), origin).toThrow('TESLIM_EMBED_ORIGINS must list origins');
  for (const prefix of ['my shop', 'çiçek', '-', 'a_b'])
    expect(() => read({ TESLIM_HEADER_PREFIX: prefix }), prefix).toThrow('TESLIM_HEADER_PREFIX must be');
});
