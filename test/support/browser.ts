import {
  type Browser,
  type BrowserContextOptions,
  type Locator,
  chromium,
  expect as playwrightExpect,
} from '@playwright/test';
import { expect, onTestFinished } from 'vitest';
import { serve } from '@/cli/server';
import type { Role } from '@/policy/access';
import { need } from './needs';
import { addPerson } from './people';
import { test as worldTest } from './world';

// Only ends a wait that would never end, so it is far above what a loaded machine needs.
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 60_000);

/** Playwright's `expect`, which waits: `await see(page.getByText('Saved')).toBeVisible()`. */
export const see = playwrightExpect.configure({ timeout: PATIENCE_MS });

// Playwright itself turns off background networking. This keeps any request that remains on the machine.
export const FLAGS = [
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
  '--no-proxy-server',
];

type SignIn = BrowserContextOptions & { app?: { id: string }; path?: string };

async function openPortal(world, browser: Browser) {
  const server = await serve(world.ctx, { port: 0, host: '127.0.0.1' });
  // The portal tells the time by this header, so the browser follows the moved clock.
  server.server.prependListener('request', (_, response) => {
    response.setHeader('date', new Date(world.clock.now()).toUTCString());
  });
  const contexts = [];
  const problems: string[] = [];
  const allowed: RegExp[] = [];

  /** A blank page in a browser of its own, where nobody is signed in. It takes paths: `page.goto('/sign-in')`. */
  async function newPage(options: BrowserContextOptions = {}) {
    const context = await browser.newContext({
      baseURL: server.url,
      locale: 'en-US',
      timezoneId: 'UTC',
      reducedMotion: 'reduce',
      permissions: ['clipboard-read', 'clipboard-write'],
      ...options,
    });
    contexts.push(context);
    context.setDefaultTimeout(PATIENCE_MS);
    context.on('console', (message) => {
      if (message.type() === 'error') problems.push(`console: ${message.text()} (${message.location().url})`);
    });
    context.on('weberror', (error) => problems.push(`uncaught: ${error.error().stack}`));
    context.on('request', (request) => {
      const { protocol, hostname } = new URL(request.url());
      if (/^(http|ws)/.test(protocol) && hostname !== '127.0.0.1') problems.push(`outside host: ${request.url()}`);
    });
    return context.newPage();
  }

  return {
    url: server.url,
    newPage,
    /** A new user's page, opened at `path`: by default their application's overview. */
    async signIn(role: Role, { app, path = app ? `/app/${app.id}` : '/', ...options }: SignIn = {}) {
      const { cookie } = await addPerson(world, role, { app });
      const page = await newPage(options);
      await page.context().addCookies([{ ...cookie, url: server.url }]);
      await page.goto(path);
      return page;
    },
    /** Chromium logs every refused request as an error, so a test that provokes one says so. */
    expectRefusal: (status: number) => void allowed.push(new RegExp(`^console: .* status of ${status} `)),
    /** What would fail the test so far. Taking them makes them the caller's to assert on. */
    takeProblems: () => problems.splice(0).filter((problem) => !allowed.some((pattern) => pattern.test(problem))),
    async close() {
      await Promise.all(contexts.map((context) => context.close()));
      await server.close();
    },
  };
}

/** The world's `test`, with the built portal in Chromium. A console error or a request to an outside host fails it. */
export const test = worldTest.extend<{
  launch: (executablePath: string) => Promise<Browser>;
  portal: Awaited<ReturnType<typeof openPortal>>;
}>({
  launch: [
    async ({}, use) => {
      let launched: Promise<Browser> | undefined;
      await use((executablePath) => (launched ??= chromium.launch({ executablePath, args: FLAGS })));
      await (await launched)?.close();
    },
    { scope: 'file' },
  ],
  async portal({ world, launch, skip }, use) {
    const portal = await openPortal(world, await launch(need('chromium', skip)));
    // Not in this fixture's teardown, where a throw would skip the closing of the world.
    onTestFinished(() => expect(portal.takeProblems()).toEqual([]));
    await use(portal);
    await portal.close();
  },
});

/** Two clicks at one place, `gapMs` apart, as a hand makes them: the second lands on whatever is there by then. */
export async function doubleClick(locator: Locator, gapMs = 0) {
  await see(locator).toBeEnabled();
  await locator.hover();
  const { mouse } = locator.page();
  for (const clickCount of [1, 2]) {
    await mouse.down({ clickCount });
    await mouse.up({ clickCount });
    if (clickCount === 1 && gapMs > 0) await locator.page().waitForTimeout(gapMs);
  }
}
