import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { expect, onTestFinished, test as plainTest } from 'vitest';
import { publicKeyFiles } from '@/components/guide/public-key-recipes';
import { RECIPES } from '@/components/guide/recipes';
import { MAX_PAYLOAD_BYTES } from '@/lib/engine/publish/limits';
import { newSigningSecret, verifyingKeyOf } from '@/lib/engine/send/signing-secret';
import { need } from '@/test/support/needs';
import { test } from '@/test/support/world';
import { TEXTS } from '@/text/portal';

const NEXT = resolve('node_modules/next/dist/bin/next');

/** A recipe's files, as they are shown, in a folder from which Node finds this project's packages. */
function save(name, env = {}) {
  const cwd = resolve(mkdtempSync('.teslim-recipe-'));
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true }));
  for (const file of env.WEBHOOK_PUBLIC_KEY ? publicKeyFiles(name) : RECIPES[name].files) {
    mkdirSync(dirname(join(cwd, file.name)), { recursive: true });
    writeFileSync(join(cwd, file.name), file.code);
  }
  const options = { cwd, env: { PATH: process.env.PATH, PORT: '0', NEXT_TELEMETRY_DISABLED: '1', ...env } };
  return {
    cwd,
    schema: readFileSync(join(cwd, 'inbox.sql'), 'utf8'),
    run: (program, ...args) => promisify(execFile)(program, args, options),
    start(program, ...args) {
      const child = spawn(program, args, options);
      const closed = once(child, 'close');
      onTestFinished(async () => void (child.kill('SIGKILL'), await closed));
      const lines = [];
      for (const output of [child.stdout, child.stderr]) createInterface(output).on('line', (line) => lines.push(line));
      return {
        lines,
        async printed(pattern) {
          await expect.poll(() => lines.join('\n')).toMatch(pattern);
          return lines.join('\n').match(pattern);
        },
      };
    },
  };
}

/** Each starts its receiver, and gives its URL, a way to make its table, and one to start its worker. */
const STARTERS = {
  async express(world, env) {
    const { start, schema } = save('express', { ...env, DATABASE_URL: world.databaseUrl });
    const [, port] = await start(process.execPath, 'receiver.mjs').printed(/port: (\d+)/);
    return {
      url: `http://127.0.0.1:${port}/webhooks`,
      makeTable: () => world.ctx.db.sql(schema),
      work: () => start(process.execPath, 'worker.mjs'),
    };
  },
  async next(world, env) {
    const { cwd, run, start, schema } = save('next', { ...env, DATABASE_URL: world.databaseUrl });
    // Or Next would find the portal's.
    writeFileSync(join(cwd, 'next.config.mjs'), 'export default {};');
    await run(process.execPath, NEXT, 'build');
    const server = start(process.execPath, NEXT, 'start', '--hostname', '127.0.0.1');
    const [origin] = await server.printed(/http:\/\/127.0.0.1:\d+/);
    return {
      url: `${origin}/webhooks`,
      makeTable: () => world.ctx.db.sql(schema),
      work: () => start(process.execPath, 'worker.mjs'),
    };
  },
  async php(_, env, skip) {
    const php = need('php-cli', skip);
    need('php-sqlite3', skip);
    const { run, start } = save('php', { ...env, DB_DSN: 'sqlite:inbox.db' });
    // Where errors are displayed, PHP answers an uncaught one with 200 unless the script has set another status.
    const server = start(php, '-d', 'display_errors=1', '-S', '127.0.0.1:0', 'public/webhooks.php');
    const [origin] = await server.printed(/http:\/\/127.0.0.1:\d+/);
    return {
      url: `${origin}/webhooks.php`,
      makeTable: () => run(php, '-r', `(new PDO('sqlite:inbox.db'))->exec(file_get_contents('inbox.sql'));`),
      work: () => start(php, 'worker.php'),
    };
  },
  async python(_, env, skip) {
    const python = need('python3', skip);
    const { run, start } = save('python', env);
    const [, port] = await start(python, 'receiver.py').printed(/', (\d+)\)/);
    return {
      url: `http://127.0.0.1:${port}/`,
      makeTable: () =>
        run(python, '-c', `import sqlite3; sqlite3.connect('inbox.db').executescript(open('inbox.sql').read())`),
      work: () => start(python, 'worker.py'),
    };
  },
};

test.for(Object.keys(STARTERS))(
  'the %s recipe passes the check, loses nothing while it cannot store, and works on each message once',
  async (name, { world, skip }) => {
    const secret = newSigningSecret();
    const { url, makeTable, work } = await STARTERS[name](world, { WEBHOOK_SECRET: secret }, skip);
    const { path, appId } = await world.endpoint({ url, secret });
    const deliveries = async () => (await world.succeed('GET', `/app/${appId}/delivery`)).data;

    const early = await world.publish('order.created', { city: 'İzmir' });
    await world.settle();
    expect(await deliveries()).toMatchObject([{ status: 'pending', attemptCount: 1 }]);
    await makeTable();
    await world.succeed('POST', `${path}/retry-now`);
    await world.settle();

    const checked = await world.succeed('POST', `${path}/check`);
    expect(checked.checks.filter(({ passed }) => !passed)).toEqual([]);
    expect(checked.passed).toBe(true);

    // The receiver's secret now makes the second of two signatures.
    await world.succeed('POST', `${path}/secret/rotate`, {});
    await world.succeed('POST', `/app/${appId}/delivery/${(await deliveries())[0].id}/redeliver`);
    const largest = await world.publish('order.created', 'x'.repeat(MAX_PAYLOAD_BYTES - 2));
    await world.settle();
    expect((await deliveries()).map(({ status }) => status)).toEqual(['succeeded', 'succeeded', 'succeeded']);

    const worker = work();
    for (const text of [early.id, largest.id, 'İzmir']) await worker.printed(text);
    const workedOn = worker.lines.flatMap((line) => /^[\da-f]{32}/.exec(line) ?? []);
    expect(workedOn.sort()).toEqual([early.id, largest.id].sort());
  },
);

test.for(['express', 'php', 'python'])(
  'the %s recipe for a public key passes the check, amid a rotation too',
  async (name, { world, skip }) => {
    if (name === 'python') need('python3-cryptography', skip);
    const secret = newSigningSecret('ed25519');
    const { url, makeTable } = await STARTERS[name](world, { WEBHOOK_PUBLIC_KEY: verifyingKeyOf(secret) }, skip);
    const { path } = await world.endpoint({ url, secret });
    await makeTable();
    const failed = async () => (await world.succeed('POST', `${path}/check`)).checks.filter(({ passed }) => !passed);
    expect(await failed()).toEqual([]);
    for (const signing of ['ed25519', 'hmac']) await world.succeed('POST', `${path}/secret/rotate`, { signing });
    expect(await failed()).toEqual([]);
    await world.succeed('POST', `${path}/secret/rotate`, { signing: 'ed25519', gracePeriodSeconds: 0 });
    expect((await failed())[0]).toMatchObject({ reason: 'refuses-genuine', statusCode: 401 });
  },
);

plainTest('no recipe for a public key still speaks of a shared secret', () => {
  const codes = Object.keys(RECIPES).flatMap((name) => publicKeyFiles(name).map(({ code }) => code));
  expect(codes.filter((code) => /secret|hmac|whsec|\$expected|standardwebhooks/i.test(code))).toEqual([]);
});

plainTest('the Laravel recipes, which need a whole application to run, are valid PHP', async ({ skip }) => {
  const php = need('php-cli', skip);
  const { run, cwd } = save('laravel');
  const wholeFileOf = {
    'bootstrap/app.php': (code) => `<?php ${code}`,
    'config/services.php': (code) => `<?php return [${code}];`,
  };
  for (const { name, code } of [...RECIPES.laravel.files, ...publicKeyFiles('laravel')].filter((file) =>
    file.name.endsWith('.php'),
  )) {
    const whole = wholeFileOf[name]?.(code) ?? code;
    expect(whole).toMatch(/^<\?php/);
    writeFileSync(join(cwd, name), whole);
    expect((await run(php, '-l', name)).stdout).toContain('No syntax errors');
  }
});

plainTest('the docs show the files of the guide, and no others', () => {
  const page = readFileSync('docs/recipes.md', 'utf8');
  const shown = [...page.matchAll(/^`(\S+)`:\n\n```\w+\n(.*?)^```/gms)].map(([, name, code]) => ({ name, code }));
  expect(new Set(shown)).toEqual(new Set(Object.values(RECIPES).flatMap(({ files }) => files)));
  for (const hint of Object.values(TEXTS.en.receiver.recipes.hints)) expect(page.replaceAll('`', '')).toContain(hint);
});
