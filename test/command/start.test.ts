import { exec, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { Webhook } from 'standardwebhooks';
import { expect, onTestFinished, test } from 'vitest';
import { PACKAGE_ROOT } from '@/lib/base/package-root';
import { apiAt, launch, run, scratchFolder } from '@/test/support/command';
import { need } from '@/test/support/needs';
import { startReceiver } from '@/test/support/receiver';

async function startLocal(options) {
  const server = launch(['start', '--local', '--port', '0'], options);
  const link = await server.until(/Sign in.*\n +(\S+)\n/);
  const curl = await server.until(/(curl .*)/);
  const url = new URL(link).origin;
  return { ...server, link, curl, url, api: apiAt(url, /Bearer (\w+)/.exec(curl)[1]) };
}

test.for([
  { kind: 'PostgreSQL', env: {} },
  { kind: 'PGlite', env: { PATH: '' } },
])(
  '--local on $kind delivers, admits one process, and keeps its data through kill -9',
  async ({ kind, env }, { skip }) => {
    if (kind === 'PostgreSQL') need('postgresql', skip);
    const cwd = scratchFolder();
    const first = await startLocal({ cwd, env });
    expect(first.printed.stdout).toMatch(new RegExp(`Database: .*${kind}[^]*signature valid[^]*Sign in`));
    expect(statSync(join(cwd, '.teslim/server.json')).mode & 0o777).toBe(0o600);

    const rival = await run(['start', '--local', '--port', '0'], { cwd, env });
    expect(rival).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^error: Another Teslim is using \.teslim\..*\n$/),
    });

    const receiver = await startReceiver();
    onTestFinished(() => receiver.close());
    const secret = `whsec_${btoa('k'.repeat(32))}`;
    await first.api('POST', '/app/quickstart/endpoint', { url: receiver.url, secret });
    await promisify(exec)(`${first.curl} --noproxy '*'`);
    await expect.poll(() => receiver.requests).toHaveLength(1);
    const [{ body, headers }] = receiver.requests;
    expect(new Webhook(secret).verify(body, headers)).toMatchObject({ type: 'order.created', data: { id: 42 } });
    const pending = async () => (await first.api('GET', '/app/quickstart/delivery?status=pending')).body.data;
    await expect.poll(pending).toEqual([]);

    await first.stop('SIGKILL');
    // With PostgreSQL on PATH, a PGlite folder still keeps its kind.
    const second = await startLocal({ cwd });
    expect(second.printed.stdout).toContain(kind);
    expect(second.link).not.toBe(first.link);
    expect(await run(['send', 'quickstart', 'again'], { cwd, input: '{"n":3}' })).toMatchObject({ code: 0 });
    expect((await second.api('GET', '/app/quickstart/msg')).body.data).toHaveLength(3);

    expect(await second.stop()).toMatchObject({ code: 0, stderr: '' });
    expect(readdirSync(join(cwd, '.teslim'))).not.toContain('server.json');
  },
);

test('--local answers only for loopback, and its pages carry a nonce', async ({ skip }) => {
  need('postgresql', skip);
  const { url, link } = await startLocal({});
  const [response] = await once(get(`${url}/api/v1/health`, { headers: { host: 'shop.example' } }), 'response');
  expect(response.resume().statusCode).toBe(403);

  const page = await fetch(link);
  const nonce = /script-src 'self' 'nonce-([^']+)';/.exec(page.headers.get('content-security-policy'))[1];
  const scripts = (await page.text()).match(/<script[^>]*>/g);
  expect(scripts.filter((tag) => !tag.includes(`nonce="${nonce}"`))).toEqual([]);
  expect((await fetch(link)).headers.get('content-security-policy')).not.toContain(nonce);
});

test('without --local it says how to make an operator, and comes through a crash of its PostgreSQL', async ({
  skip,
}) => {
  need('postgresql', skip);
  const cwd = scratchFolder();
  const server = launch(['start', '--port', '0', '--data', '.teslim'], { cwd });
  await server.until(/teslim admin create-operator/);
  const url = await server.until(/running at (\S+)/);
  const made = await run(['admin', 'create-operator', 'Ayse@Example.com'], { cwd });
  expect(made.stdout).toMatch(new RegExp(`^ayse@example.com is an operator.*\n${url}/link`));

  process.kill(parseInt(readFileSync(join(cwd, '.teslim/postgres/postmaster.pid'), 'utf8')), 'SIGQUIT');
  await server.until(/being started again/);
  await expect.poll(async () => (await fetch(`${url}/api/v1/health`)).status).toBe(204);
  expect(await server.stop('SIGINT')).toMatchObject({ code: 0 });

  const offline = await run(['admin', 'sign-in-link', '--json'], { cwd });
  expect(JSON.parse(offline.stdout).url).toMatch(/^http:\/\/127.0.0.1:3000\/link/);
});

test.for([
  [['start', '--local', '--host', '0.0.0.0'], {}, 'run `teslim start` without --local'],
  [['start', '--local'], { TESLIM_URL: 'https://hooks.example.com' }, 'TESLIM_URL is https://hooks.example.com'],
  [['start', '--port', 'http'], {}, 'from 0 to 65535'],
  [['start'], { TESLIM_RETENTION: '30' }, 'TESLIM_RETENTION must be a number and a unit'],
  [['start'], {}, 'DATABASE_URL is not set, and'],
  [['start'], { TESLIM_SECRET: 's'.repeat(32) }, 'DATABASE_URL is not set, and'],
  [['migrate'], {}, 'DATABASE_URL is not set, and'],
  [['start', '--local'], { DATABASE_URL: ' ' }, 'DATABASE_URL is set, but empty'],
  [['migrate', '--data', 'here'], { DATABASE_URL: '' }, 'DATABASE_URL is set, but empty'],
  [['admin', 'create-key'], { DATABASE_URL: '' }, 'DATABASE_URL is set, but empty'],
  [['start', '--data', 'here'], { TESLIM_SECRET: '' }, 'TESLIM_SECRET is set, but empty'],
  [['start', '--data', 'here'], { PATH: '' }, 'Only --local and --demo make do with PGlite'],
  [['start', '--data', ''], {}, 'must not be empty'],
  [['web', '--host', ''], {}, 'must not be empty'],
  [
    ['start', '--data', 'here'],
    { TESLIM_SMTP_URL: 'smtp://127.0.0.1', TESLIM_MAIL_FROM: 'a@b.example' },
    'needs TESLIM_URL',
  ],
  [['worker'], {}, 'needs DATABASE_URL'],
  [['migrate'], { DATABASE_URL: 'postgres://u:hunter2@localhost/db?host=/nowhere' }, 'Cannot connect to DATABASE_URL'],
  [['send', 'shop', 'order.created'], {}, 'No server is running'],
  [['send', '', 'order.created'], {}, "an application's id or uid"],
  [['send', 'shop', 'order.created', '--key', 'Bearer hunter2'], {}, 'the key alone'],
  [['strat'], {}, 'Did you mean start?'],
  [['admin', 'recover', '--since', '02/11/2026'], {}, 'a time with its zone'],
])('%j with %j is refused in one line, and makes nothing', async ([args, env, cause]) => {
  const cwd = scratchFolder();
  const { code, stderr } = await run(args, { env, cwd });
  expect(code).toBe(1);
  expect(stderr).toMatch(/^error: .*\n$/);
  expect(stderr).toContain(cause);
  expect(stderr).not.toContain('hunter2');
  expect(readdirSync(cwd)).toEqual([]);
});

test('.env is read as Windows saves it, and the environment wins', async () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, '.env'), '\uFEFFTESLIM_SIGNUP=everyone\r\nPORT="none"\r\n');
  const { stderr } = await run(['migrate'], { cwd, env: { PORT: '3001' } });
  expect(stderr).toBe('error: TESLIM_SIGNUP must be one of invite, open.\n');
});

test("a command that npm started stops when npm's shell is ended", async () => {
  const script = '"$0" dist/teslim.js receive --port 0; true';
  const shell = spawn('/bin/sh', ['-c', script, process.execPath], {
    cwd: PACKAGE_ROOT,
    env: { npm_lifecycle_event: 'start' },
  });
  const url = /http\S+/.exec(await once(shell.stderr, 'data'))[0];
  shell.stdout.resume();
  shell.kill();
  await once(shell, 'close');
  await expect(fetch(url)).rejects.toThrow('fetch failed');
});
