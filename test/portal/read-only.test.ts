import { expect } from 'vitest';
import { make } from '@/test/access/calls';
import { furnish } from '@/test/access/furnish';
import { see, test } from '@/test/support/browser';
import { button, openLoaded, pagePaths, pathOf } from './pages';

/** Words on buttons that change something or show a secret. */
const DEEDS =
  /^(add|activate|cancel|create|delete|disable|edit|erase|give up|invite|pause|recover|redeliver|remove|resume|retry|reveal|revoke|rotate|save|send|test|withdraw)\b/i;

async function deedsOn(page, path: string) {
  await openLoaded(page, path);
  const names = await page
    .getByRole('main')
    .locator('button:enabled')
    .evaluateAll((buttons) =>
      buttons.map((each) => (each.role === 'switch' ? 'Pause' : (each.ariaLabel ?? each.textContent).trim())),
    );
  return names.filter((name) => DEEDS.test(name));
}

test(
  'a read-only visitor finds no way to change anything or see a secret',
  { timeout: 600_000 },
  async ({ world, portal }) => {
    const own = await furnish(world, 'own');
    const endpointPage = `${own.path}/endpoints/${own.ids.endpoint_id}`;
    const paths = [
      ...pagePaths(own).filter((path) => path.startsWith(own.path)),
      `${endpointPage}?tab=settings`,
      `${endpointPage}?tab=history`,
      `${own.path}/endpoints/${own.endpoints.disabled.id}`,
    ];
    const secrets = [...own.secrets, 'a-long-path-'];
    const developer = await portal.signIn('developer', { app: own.app, path: '/account' });
    expect(await deedsOn(developer, `${endpointPage}?tab=settings`)).toEqual(
      expect.arrayContaining(['Test', 'Reveal', expect.stringMatching(/^Rotate/)]),
    );
    expect(await developer.content()).toContain('a-long-path-');
    await developer.close();

    const page = await portal.newPage();
    await page.goto(pathOf((await make(world, `/auth/app-portal-access/${own.app.id}`, { readOnly: true })).url));
    await button(page, 'Continue').click();
    await see(page).toHaveURL(portal.url + own.path);

    for (const path of paths) {
      expect.soft(await deedsOn(page, path), path).toEqual([]);
      const html = await page.content();
      expect
        .soft(
          secrets.filter((secret) => html.includes(secret)),
          path,
        )
        .toEqual([]);
    }

    await openLoaded(page, `${own.path}/deliveries/${own.ids.delivery_id}`);
    await see(page.getByText('Read-only access does not see the URL’s path')).toBeVisible();

    // The buttons' absence is a courtesy. What holds is that the API refuses this cookie.
    const endpoint = `/api/v1${own.path}/endpoint/${own.ids.endpoint_id}`;
    const headers = { origin: portal.url };
    const answers = [await page.request.get(`${endpoint}/secret`), await page.request.delete(endpoint, { headers })];
    expect(answers.map((answer) => answer.status())).toEqual([403, 403]);
  },
);
