import { AxeBuilder } from '@axe-core/playwright';
import { expect } from 'vitest';
import { make } from '@/test/access/calls';
import { furnish } from '@/test/access/furnish';
import { test } from '@/test/support/browser';
import { openLoaded, pagePaths, pathOf } from './pages';

const DESKTOP = { width: 1280, height: 800 };
const PHONE = { width: 390, height: 844 };
// A theme changes nothing but colours, so the second is held to the rules that read them.
const COLOUR_RULES = { runOnly: ['color-contrast', 'link-in-text-block'] };

async function seriousFindings(page, options = {}): Promise<string[]> {
  const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ['violations'], ...options });
  return (await axe.analyze()).violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
}

/** Charts take their new width a frame or two later. */
const redrawn = (page) =>
  page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));

test(
  'in both themes, every page passes axe, logs no error, asks no outside host and fits a phone',
  { timeout: 600_000 },
  async ({ world, portal }) => {
    world.ctx.settings.signup = 'open';
    const own = await furnish(world, 'own');
    await world.succeed('PUT', `/contract/${own.policy}`);
    await world.succeed('PUT', '/catalog/settings', { public: true });
    await make(world, '/key', { name: 'Order service' });
    // In Turkish, whose words are longer.
    const page = await portal.signIn('operator', { locale: 'tr-TR' });
    const { failing, disabled } = own.endpoints;
    const paths = [
      ...pagePaths(own),
      pathOf(own.invitationUrl),
      ...[disabled.id, `${failing.id}?tab=settings`, `${failing.id}?tab=history`].map(
        (end) => `${own.path}/endpoints/${end}`,
      ),
    ];
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);

    for (const path of paths) {
      await page.setViewportSize(DESKTOP);
      await page.emulateMedia({ colorScheme: 'light' });
      await openLoaded(page, path);
      expect.soft(await seriousFindings(page), `${path}, light`).toEqual([]);

      const light = await background();
      await page.emulateMedia({ colorScheme: 'dark' });
      expect(await background()).not.toBe(light);
      expect.soft(await seriousFindings(page, COLOUR_RULES), `${path}, dark`).toEqual([]);

      await page.setViewportSize(PHONE);
      await redrawn(page);
      expect
        .soft(await page.evaluate(() => document.documentElement.scrollWidth), `the width of ${path}`)
        .toBeLessThanOrEqual(PHONE.width);
      expect.soft(portal.takeProblems(), path).toEqual([]);
    }
  },
);
