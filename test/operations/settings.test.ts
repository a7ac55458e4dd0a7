import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readSettings, SETTING_NAMES } from '@/lib/base/settings';

const TESLIM_SECRET = 's'.repeat(32);

test('values are read as people type them, and an empty one with a harmless default counts as unset', () => {
  const settings = readSettings({
    TESLIM_SECRET: `${TESLIM_SECRET}\r\n`,
    TESLIM_URL: ' HTTPS://Hooks.Example.com/ ',
    TESLIM_ALLOW_NETWORKS: '10.1.0.0/16, fd00::/8,',
    TESLIM_RETENTION: '7 D',
    TESLIM_SIGNUP: 'Open',
    PORT: '',
  });
  expect(settings).toMatchObject({
    secret: TESLIM_SECRET,
    url: 'https://hooks.example.com',
    allowNetworks: ['10.1.0.0/16', 'fd00::/8'],
    retentionMs: 7 * 86_400_000,
    signup: 'open',
    port: 3000,
  });
});

test.for([
  ['DATABASE_URL', 'mysql://root:hunter2@db/shop', 'must be a URL such as postgres://'],
  ['DATABASE_URL', 'postgres://u:hunter2@one:5432,two:5432/db', 'names several hosts'],
  ['DATABASE_URL', 'postgres://u:hunter2@one,two/db', 'names several hosts'],
  ['DATABASE_URL', 'postgres:///db?host=one,two', 'names several hosts'],
  ['DATABASE_URL', 'postgres://u:hunter2#1@db/shop', 'is not a valid URL'],
  ['DATABASE_URL', '', 'is set, but empty'],
  ['TESLIM_OIDC_CLIENT_SECRET', 'hunter2', 'needs TESLIM_OIDC_ISSUER too'],
  ['TESLIM_SECRET', 'hunter2', 'must be at least 32 characters'],
  ['TESLIM_API_KEY', 'hunter2', 'must be at least 24 characters'],
  ['TESLIM_URL', 'hooks.example.com', 'must be a URL that starts with https://'],
  ['TESLIM_URL', 'https://example.com/hooks', 'must have no path'],
  ['TESLIM_ALLOW_NETWORKS', '10.0.0.0/33', 'must list CIDR ranges'],
  ['TESLIM_TRUST_PROXY', 'true', 'must list addresses or CIDR ranges'],
  ['TESLIM_RETENTION', '30m', 'must be at least 1h'],
  ['TESLIM_SMTP_URL', 'smtp://user:25#hunter2@mail.example.com', 'must be a URL'],
  ['TESLIM_SMTP_URL', 'smtp://user:25/hunter2@mail.example.com', 'must be a URL'],
  ['TESLIM_SMTP_URL', 'smtp://user:25?hunter2@mail.example.com', 'must be a URL'],
  ['TESLIM_SMTP_URL', 'smtp://user:a#hunter2@mail.example.com', 'must be a URL'],
  ['TESLIM_SMTP_URL', 'smtp://user:a@b?hunter2@mail.example.com', 'must be a URL'],
  ['TESLIM_SMTP_URL', 'smtp://', 'must be a URL'],
  ['TESLIM_SMTP_URL', 'smtp://user:hunter2@mail.example.com', 'needs TESLIM_MAIL_FROM too'],
  ['TESLIM_OIDC_ISSUER', 'https://id.example.com', 'needs TESLIM_OIDC_CLIENT_ID and TESLIM_OIDC_CLIENT_SECRET too'],
  ['PORT', '70000', 'must be a whole number from 0 to 65535'],
])('%s=%s is refused by name, without its value', ([name, value, cause]) => {
  const read = () => readSettings({ TESLIM_SECRET, [name]: value });
  expect(read).toThrow(`${name} ${cause}`);
  expect(read).not.toThrow('hunter2');
});

test.for([
  'postgres://u:a,b@db/shop',
  'postgres://u:a,b@c@db',
  'postgres://u@/shop?host=/run/postgresql',
  'postgresql://[::1]:5432/shop?options=-c%20search_path=a,b',
])('%s names one host', (DATABASE_URL) =>
  expect(readSettings({ TESLIM_SECRET, DATABASE_URL }).databaseUrl).toBe(DATABASE_URL),
);

test.for([
  { TESLIM_SMTP_URL: 'smtps://mail.example.com', TESLIM_MAIL_FROM: 'teslim@example.com' },
  { TESLIM_OIDC_ISSUER: 'https://id.example.com', TESLIM_OIDC_CLIENT_ID: 'a', TESLIM_OIDC_CLIENT_SECRET: 'b' },
])('%j needs TESLIM_URL, except under --local', (given) => {
  const env = { TESLIM_SECRET, ...given };
  expect(() => readSettings(env)).toThrow(`${Object.keys(given)[0]} needs TESLIM_URL too`);
  expect(readSettings(env, { local: true }).url).toBeUndefined();
  expect(readSettings({ ...env, TESLIM_URL: 'https://hooks.example.com' }).url).toBe('https://hooks.example.com');
});

test('an SMTP option that would undo TLS stops the start', () => {
  const mail = { TESLIM_SMTP_URL: 'smtp://mail.example.com?ignoreTLS=true', TESLIM_MAIL_FROM: 'teslim@example.com' };
  expect(() => readSettings({ TESLIM_SECRET, TESLIM_URL: 'https://hooks.example.com', ...mail })).toThrow('ignoreTLS');
});

test('only --local allows loopback targets', () => {
  expect(readSettings({ TESLIM_SECRET }).allowNetworks).toEqual([]);
  expect(readSettings({ TESLIM_SECRET }, { local: true }).allowNetworks).toEqual(['127.0.0.0/8', '::1/128']);
});

test('the operations page lists every setting, with its true default', () => {
  const rows = [...readFileSync('docs/operations.md', 'utf8').matchAll(/^\| `([A-Z_]+)` +\| (?:`(.*?)`)?/gm)];
  expect(rows.map(([, name]) => name)).toEqual(SETTING_NAMES);
  const documented = Object.fromEntries(rows.map(([, name, value]) => [name, value]));
  expect(readSettings({ ...documented, TESLIM_SECRET })).toEqual(readSettings({ TESLIM_SECRET }));
});
