import { readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { see } from '@/test/support/browser';

export const button = (within, name: string) => within.getByRole('button', { name, exact: true });

export const link = (within, name: string) => within.getByRole('link', { name, exact: true });

/** Presses Tab until the focus is on `target`, as someone without a mouse would. */
export async function tabTo(target) {
  await see(target).toBeVisible();
  for (let presses = 0; presses < 80; presses++) {
    if (await target.evaluate((element) => element === document.activeElement)) return;
    await target.page().keyboard.press('Tab');
  }
  throw new Error(`Tab never reaches ${target}.`);
}

/** The world's API and the portal listen on different ports, so a link from the API is opened by its path. */
export const pathOf = (url: string) => url.replace(/^http:\/\/[^/]+/, '');

/** The path of every page under app/, filled in from what `furnish` made. A new page is found by itself. */
export function pagePaths({ ids, policy }) {
  const values = {
    app: ids.app_id,
    endpoint: ids.endpoint_id,
    delivery: ids.delivery_id,
    message: ids.msg_id,
    retraction: ids.retraction_id,
    name: policy,
  };
  return readdirSync('app', { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('page.tsx'))
    .map((file) => `/${dirname(file)}`.replace(/\/\([^)]*\)|\/\.$/g, '') || '/')
    .map((path) => path.replace(/\[(\w+)\]/g, (_, name) => values[name]))
    .sort();
}

/** Opens a page and waits until it shows its data. */
export async function openLoaded(page, path: string) {
  const asked = new Set();
  const note = (request) => request.url().includes('/api/') && asked.add(request);
  const done = (request) => asked.delete(request);
  await page.goto('about:blank');
  page.on('request', note).on('requestfinished', done).on('requestfailed', done);
  await page.goto(path);
  await see(page.getByRole('heading', { level: 1 })).toBeVisible();
  await see
    .poll(async () => (await page.locator('[aria-busy=true]').count()) + asked.size, { intervals: [50] })
    .toBe(0);
  page.off('request', note).off('requestfinished', done).off('requestfailed', done);
}
