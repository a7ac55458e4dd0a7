// Retakes docs/endpoint.png from a fresh demo. It needs a build, and Chromium on PATH or in CHROMIUM.
import { chromium } from '@playwright/test';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';

async function signInLink(output: Readable): Promise<string> {
  for await (const line of createInterface(output)) {
    const link = /http\S+\/link\S+/.exec(line)?.[0];
    if (link) return link;
  }
  throw new Error('The demo ended without printing a sign-in link.');
}

async function photograph(link: string): Promise<void> {
  const executablePath = process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  const browser = await chromium.launch({ executablePath });
  try {
    const page = await browser.newPage({
      viewport: { width: 1360, height: 1000 },
      locale: 'en-GB',
      reducedMotion: 'reduce',
    });
    await page.goto(link);
    await page.getByRole('button', { name: 'Continue' }).click();
    await page.waitForURL(new URL('/', link).href);
    await page.goto(new URL('/app/stok-takip/endpoints/sales?status=pending', link).href);
    await page.locator('.recharts-bar-rectangle path').first().waitFor();
    await page
      .getByRole('row', { name: /table\./ })
      .first()
      .waitFor();
    await page.mouse.move(0, 0);
    await page.screenshot({ path: 'docs/endpoint.png' });
  } finally {
    await browser.close();
  }
}

const data = mkdtempSync(join(tmpdir(), 'teslim-screenshot-'));
const demo = spawn(process.execPath, ['dist/teslim.js', 'start', '--demo', '--port', '0', '--data', data], {
  stdio: ['ignore', 'pipe', 'inherit'],
});
const ended = once(demo, 'exit');
try {
  const link = await signInLink(demo.stdout);
  demo.stdout.resume();
  await photograph(link);
} finally {
  demo.kill();
  await ended;
  rmSync(data, { recursive: true });
}
