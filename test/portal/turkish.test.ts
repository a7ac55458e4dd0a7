import { createTranslator } from 'next-intl';
import { expect, test as plainTest } from 'vitest';
import { placeholdersOf } from '@/test/support/placeholders';
import { TEXTS } from '@/text/portal';
import { see, test } from '@/test/support/browser';
import { button, link } from './pages';

function flatten(texts: object, prefix = ''): [key: string, text: string][] {
  return Object.entries(texts).flatMap(([name, value]) =>
    typeof value === 'string' ? [[prefix + name, value]] : flatten(value, `${prefix}${name}.`),
  );
}

const shapeOf = (texts: object) =>
  Object.fromEntries(flatten(texts).map(([key, text]) => [key, text.trim() ? placeholdersOf(text) : 'empty']));

plainTest('every English text has a Turkish one, with the same placeholders', () => {
  expect(shapeOf({ a: { b: '{n, plural, one {One} other {{shown} <b>more</b>}}' } })).toEqual({
    'a.b': ['<b>', 'n', 'shown'],
  });
  expect(shapeOf(TEXTS.tr)).toEqual(shapeOf(TEXTS.en));
});

plainTest('no English sentence stands in for a Turkish one', () => {
  const english = new Set(flatten(TEXTS.en).map(([, text]) => text));
  const copied = flatten(TEXTS.tr).filter(([, text]) => english.has(text) && /[a-z]+ [a-z]+ [a-z]+/i.test(text));
  expect(copied).toEqual([]);
});

plainTest.for(['en', 'tr'] as const)('every text in %s can be written out', (locale) => {
  const errors = [];
  const t = createTranslator({ locale, messages: TEXTS[locale], onError: (error) => errors.push(error.message) });
  for (const [key, text] of flatten(TEXTS[locale])) {
    const values = placeholdersOf(text).map((name) => (name.startsWith('<') ? [name.slice(1, -1), String] : [name, 2]));
    // A straight apostrophe before a brace starts a quotation, which would show the placeholder itself.
    if (/\{\w+\}/.test(t.markup(key as never, Object.fromEntries(values)))) errors.push(`${key} shows a placeholder`);
  }
  expect(errors).toEqual([]);
});

test('buttons, dates and numbers follow the language, which the viewer can change', async ({ world, portal }) => {
  world.clock.moveTo(Date.parse('2026-11-02T14:30Z'));
  const endpoint = await world.endpoint({ policy: 'muditapos', answers: [200, 200, 500] });
  for (let count = 0; count < 3; count++) {
    await world.publish('order.created', { note: 'x'.repeat(1223) });
    await world.advance('1s');
  }
  await world.succeed('PATCH', endpoint.path, { disabled: true });
  await world.advance('3h');
  const path = `/app/${endpoint.appId}/endpoints/${endpoint.id}`;
  const page = await portal.signIn('developer', { app: { id: endpoint.appId }, path, locale: 'tr-TR' });
  for (const name of ['Aktive Et', 'Test Et']) await see(button(page, name).first()).toBeVisible();
  const main = page.getByRole('main');
  for (const text of ['%66,6', '3 sa. önce']) await see(main).toContainText(text);
  await button(page, 'Aktive Et').click();
  await see(button(page, 'Yeniden Dene').first()).toBeVisible();

  await link(page, 'order.created').last().click();
  for (const text of ['2 Kas 2026 14:30:00', '1.234 bayt']) await see(main).toContainText(text);
  await page.getByTitle(TEXTS.tr.shell.accountMenu).click();
  await page.getByRole('menuitemradio', { name: 'English' }).click();
  for (const text of ['Nov 2, 2026, 2:30:00 PM', '1,234 bytes']) await see(main).toContainText(text);
  await see(page.locator('html')).toHaveAttribute('lang', 'en');
});
