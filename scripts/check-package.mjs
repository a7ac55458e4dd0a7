// Installs Teslim in an empty folder, and checks that it delivers a message and serves the portal.
// node scripts/check-package.mjs [tarball] [git]      `git` installs the last commit, not the working tree.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';

const ROOT = dirname(import.meta.dirname);
const START_LIMIT_MS = 120_000;

// As in a new user's shell: none of our settings, and nothing of the `npm run` that started this.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(TESLIM_|DATABASE_URL$|npm_(package|lifecycle|config_local_prefix))/.test(name),
  ),
);

function npm(cwd, ...args) {
  return execFileSync('npm', args, { cwd, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
}

const SOURCES = {
  tarball: (dir) =>
    join(dir, npm(ROOT, 'pack', '--loglevel=warn', '--pack-destination', dir).trim().split('\n').at(-1)),
  git: () => `git+${pathToFileURL(ROOT).href}`,
};

async function checkPortal(link) {
  const page = await fetch(link);
  assert.equal(page.status, 200, 'the sign-in page');
  const files = (await page.text()).match(/\/_next\/static\/[^"\\]+/g);
  for (const path of new Set([...files, '/', '/app/quickstart/deliveries', '/operator/policies', '/api/auth/csrf'])) {
    assert.equal((await fetch(new URL(path, link))).status, 200, path);
  }
}

async function checkStart(dir) {
  // npx runs it through a shell, so the whole group is signalled.
  const server = spawn('npx', ['--no', 'teslim', 'start', '--local', '--port', '0'], {
    cwd: dir,
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const closed = once(server, 'close');
  try {
    let output = '';
    for await (const line of createInterface({ input: server.stdout, signal: AbortSignal.timeout(START_LIMIT_MS) })) {
      output += `${line}\n`;
      if (/Sign in.*\n +http/.test(output)) break;
    }
    server.stdout.resume();
    assert.match(output, /signature valid[^]*Sign in/);
    await checkPortal(/Sign in.*\n +(\S+)/.exec(output)[1]);
  } finally {
    if (server.exitCode === null) process.kill(-server.pid, 'SIGINT');
    await closed;
  }
}

for (const source of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SOURCES)) {
  const dir = mkdtempSync(join(tmpdir(), 'teslim-package-'));
  try {
    writeFileSync(join(dir, 'package.json'), '{"private":true}');
    npm(dir, 'install', '--prefer-offline', '--no-audit', '--no-fund', SOURCES[source](dir));
    await checkStart(dir);
    console.log(`${source}: delivered a message and served the portal`);
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}
