import { AxeBuilder } from '@axe-core/playwright';
import { expect } from 'vitest';
import { make } from '@/test/access/calls';
import { furnish } from '@/test/access/furnish';
import { test } from '@/test/support/browser';
import { openLoaded, pagePaths, pathOf } from './pages';

const DESKTOP = { width: 1280, height: 800 };
const PHONE = { width: 390, height: 844 };

// The second pass is in Turkish, whose words are longer.
test.for([
  { colorScheme: 'light', locale: 'en-US' },
  { colorScheme: 'dark', locale: 'tr-TR' },
] as const)(
  'in the $colorScheme theme, every page passes axe, logs no error, asks no outside host and fits a phone',
  { timeout: 600_000 },
  async (look, { world, portal }) => {
    world.ctx.settings.signup = 'open';
    const own = await furnish(world, 'own');
    await make(world, '/key', { name: 'Order service' });
    const page = await portal.signIn('operator', look);
    const paths = [...pagePaths(own), pathOf(own.invitationUrl), `${own.path}/endpoints/${own.endpoints.disabled.id}`];

    for (const path of paths) {
      await page.setViewportSize(DESKTOP);
      await openLoaded(page, path);
      const { violations } = await new AxeBuilder({ page })
        .setLegacyMode()
        .options({ resultTypes: ['violations'] })
        .analyze();
      const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
      expect
        .soft(
          serious.flatMap(({ id, nodes }) =>
            nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
          ),
          path,
        )
        .toEqual([]);

      await page.setViewportSize(PHONE);
      // Charts take their new width a frame or two later.
      await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
      expect
        .soft(await page.evaluate(() => document.documentElement.scrollWidth), `the width of ${path}`)
        .toBeLessThanOrEqual(PHONE.width);
      expect.soft(portal.takeProblems(), path).toEqual([]);
    }
  },
);
