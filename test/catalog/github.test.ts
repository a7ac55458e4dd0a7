import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished } from 'vitest';
import { expectInvalid, SDKS, svixOf } from '@/test/api/requests';
import { see, test } from '@/test/support/browser';

const GITHUB = 'node_modules/@octokit/openapi-webhooks/generated/api.github.com.json';

const SENDER = { login: 'lale', id: 1, node_id: 'n', gravatar_id: null, type: 'User', site_admin: false };
const URLS = [
  'avatar',
  'html',
  'followers',
  'following',
  'gists',
  'starred',
  'subscriptions',
  'organizations',
  'repos',
  'events',
  'received_events',
];
for (const name of ['url', ...URLS.map((each) => `${each}_url`)]) SENDER[name] = 'https://example.com/lale';
const REVOKED = { eventType: 'github-app-authorization-revoked', payload: { action: 'revoked', sender: SENDER } };

/** Searches the catalog, opens one type, and gives the bytes that the API answered on the way. */
async function browse(page, path: string) {
  const sizes = [];
  page.on(
    'response',
    (response) =>
      response.url().includes('/api/v1/') &&
      sizes.push(
        response.body().then(
          ({ length }) => length,
          () => 0,
        ),
      ),
  );
  await page.goto(path);
  const types = page.getByRole('navigation', { name: 'Event types' });
  await see(types.getByRole('button', { name: 'workflow-run-requested' })).toBeAttached();
  await page.getByLabel('Find an event type').fill('starred');
  await page.getByLabel('Find an event type').press('Enter');
  await see(types.getByRole('button', { name: 'workflow-run-requested' })).toHaveCount(0);
  await types.getByRole('button', { name: 'star-created' }).click();
  await see(page.getByText('starred_at', { exact: true })).toBeVisible();
  await page.getByText(/fields in repository$/).click();
  await see(page.getByText('repository.owner.login', { exact: true })).toBeVisible();
  const bytes = (await Promise.all(sizes)).reduce((sum, size) => sum + size, 0);
  await page.close();
  return bytes;
}

/** Follows docs/catalog.md, and gives what tsc says of publishing these messages, one to a line. */
async function compile(url: string, messages: object[]) {
  const dir = mkdtempSync(join(tmpdir(), 'teslim-types-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const run = (script, ...args) =>
    promisify(execFile)(process.execPath, [resolve('node_modules', script), ...args], { cwd: dir });
  const docs = readFileSync('docs/catalog.md', 'utf8');
  const args = /^npx openapi-typescript (.*)/m.exec(docs)[1].replace('$TESLIM_URL', url).replaceAll('"', '').split(' ');
  await run('openapi-typescript/bin/cli.js', ...args);
  mkdirSync(join(dir, 'node_modules'));
  symlinkSync(resolve('packages/teslim-client'), join(dir, 'node_modules/teslim-client'));
  const calls = messages.map((message) => `void teslim.publish(${JSON.stringify({ appId: 'lale', ...message })});`);
  const setUp = `declare const process: { env: Record<string, string> }; ${/^```ts\n(.*?)^```/ms.exec(docs)[1]}`;
  writeFileSync(join(dir, 'shop.ts'), setUp.replaceAll('\n', ' ') + calls.join('\n'));
  const { stdout } = await run(
    'typescript/bin/tsc',
    '--strict',
    '--noEmit',
    '--skipLibCheck',
    '--lib',
    'es2022',
    '--module',
    'node16',
    'shop.ts',
  ).catch((error) => error);
  return stdout;
}

test(
  'GitHub’s webhooks import, can be browsed and enforced, and give types that the client takes',
  { timeout: 300_000 },
  async ({ world, portal }) => {
    const specRaw = readFileSync(GITHUB, 'utf8');
    const { data } = await svixOf(SDKS[1].sdk, world).eventType.importOpenapi({ specRaw });
    expect(data.modified.length).toBeGreaterThan(250);
    expect(data.modified).toEqual(Object.keys(JSON.parse(specRaw).webhooks));
    await world.succeed('PUT', '/catalog/settings', { public: true });
    expect(await browse(await portal.newPage(), '/catalog')).toBeLessThan(1_000_000);

    const app = await world.app();
    const wrong = { ...REVOKED, payload: { ...REVOKED.payload, sender: { ...SENDER, id: '1' } } };
    await world.succeed('PATCH', `/event-type/${REVOKED.eventType}`, { validation: 'reject' });
    await world.succeed('POST', `/app/${app.id}/msg`, REVOKED);
    expectInvalid(await world.api('POST', `/app/${app.id}/msg`, wrong), 'body.payload.sender.id', 'integer');

    const said = await compile(portal.url, [REVOKED, wrong, { ...REVOKED, eventType: 'revoked' }]);
    expect(said.match(/^\S+?\(\d+/gm), said).toEqual(['shop.ts(2', 'shop.ts(3']);
    expect(said).toContain("Type 'string' is not assignable to type 'number'");
  },
);
