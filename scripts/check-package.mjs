// Installs Teslim in an empty folder, and checks that it delivers a message and serves the portal.
// Then it installs teslim-client in another, and the example in the first, and tries both.
// node scripts/check-package.mjs [tarball] [git]      `git` installs the last commit, not the working tree.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { checkClient, copyExample } from './check-client.mjs';

const ROOT = dirname(import.meta.dirname);
const START_LIMIT_MS = 120_000;
const KEY = randomUUID();

// As in a new user's shell: none of our settings, and nothing of the `npm run` that started this.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(TESLIM_|DATABASE_URL$|npm_(package|lifecycle|config_local_prefix))/.test(name),
  ),
);

function run(cwd, program, ...args) {
  return execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
}

function pack(folder, dir) {
  const output = run(join(ROOT, folder), 'npm', 'pack', '--loglevel=warn', '--pack-destination', dir);
  return join(dir, output.trim().split('\n').at(-1));
}

const install = (dir, ...sources) =>
  run(dir, 'npm', 'install', '--prefer-offline', '--no-audit', '--no-fund', ...sources);

function installInNew(dir, source) {
  mkdirSync(dir);
  writeFileSync(join(dir, 'package.json'), '{"private":true}');
  install(dir, source);
  return dir;
}

const SOURCES = {
  tarball: (dir) => pack('.', dir),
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

/** A script's thread and its WebAssembly are files of their own. */
async function checkScript(origin) {
  const call = (path, init) =>
    fetch(`${origin}/api/v1/app/quickstart/endpoint${path}`, { ...init, headers: { authorization: `Bearer ${KEY}` } });
  const { data } = await (await call('')).json();
  const code = 'function handler(webhook) { return { payload: webhook.payload * 2 }; }';
  const body = JSON.stringify({ eventType: 'order.created', payload: 21, code });
  const { request } = await (await call(`/${data[0].id}/preview`, { method: 'POST', body })).json();
  assert.match(request.body, /42}?$/);
}

async function checkStart(dir, whileRunning) {
  // npx runs it through a shell, so the whole group is signalled.
  const server = spawn('npx', ['--no', 'teslim', 'start', '--local', '--port', '0'], {
    cwd: dir,
    env: { ...env, TESLIM_API_KEY: KEY },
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
    const link = /Sign in.*\n +(\S+)/.exec(output)[1];
    await checkPortal(link);
    await checkScript(new URL(link).origin);
    whileRunning({ url: new URL(link).origin, key: KEY });
  } finally {
    if (server.exitCode === null) process.kill(-server.pid, 'SIGINT');
    await closed;
  }
}

for (const source of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SOURCES)) {
  const dir = mkdtempSync(join(tmpdir(), 'teslim-package-'));
  try {
    const sources = { teslim: SOURCES[source](dir), client: pack('packages/teslim-client', dir) };
    const project = installInNew(join(dir, 'project'), sources.teslim);
    const alone = installInNew(join(dir, 'client'), sources.client);
    await checkStart(project, (server) => checkClient(alone, run, server));
    console.log(`${source}: delivered a message and served the portal, and teslim-client works by itself`);

    copyExample(project, sources);
    install(project);
    run(project, 'npm', 'run', 'check');
    run(project, 'npm', 'test');
    console.log(`${source}: the example compiles, and passes its tests`);
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}
