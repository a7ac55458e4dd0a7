import ipaddr from 'ipaddr.js';
import { isIP } from 'node:net';
import proxyaddr from 'proxy-addr';
import { z } from 'zod';
import { OWN_PREFIX } from '@/policy/own-headers';
import { retentionText, SHORTEST_RETENTION_MS } from '@/policy/retention';
import { parseDuration } from '@/policy/time';
import { englishOf, says } from '@/text/issues';
import { CommandError } from './errors';
import { isSmtpUrl, smtpOptionsOf } from './mail/smtp-options';
import { readTraceSettings, type TraceSettings } from './trace-settings';

export type Environment = Record<string, string | undefined>;

export type Settings = {
  databaseUrl?: string;
  directDatabaseUrl?: string;
  poolSize: number;
  secret: string;
  previousSecret?: string;
  /** The public origin, with no slash at its end. */
  url?: string;
  /** The operator's page that makes a portal link, with `{appId}` and `{next}` in it. */
  entryUrl?: string;
  /** Those that may frame an application's pages, and call the API from a browser. */
  embedOrigins: string[];
  /** In the letter case that the user agent has. */
  headerPrefix: string;
  port: number;
  host: string;
  /** Addresses and ranges, as proxy-addr's `compile` takes them. */
  trustProxy: string[];
  apiKey?: string;
  allowNetworks: string[];
  proxyUrl?: string;
  /** What developers are told that requests come from. */
  sourceIps: string[];
  defaultPolicy: string;
  /** What this process asks for. The installation's own is in the database. */
  retentionMs?: number;
  auditRetentionMs?: number;
  signup: 'invite' | 'open';
  smtpUrl?: string;
  mailFrom?: string;
  telegramUrl: string;
  oidc?: { issuer: string; clientId: string; clientSecret: string; name: string };
  traces: TraceSettings | null;
  tracesFault?: string;
  logLevel: (typeof LOG_LEVELS)[number];
  local: boolean;
  demo: boolean;
};

const LOG_LEVELS = ['debug', 'info', 'warn', 'error', 'silent'] as const;
const LOOPBACK = ['127.0.0.0/8', '::1/128'];

const text = z.string();
const secret = text.min(32, 'must be at least 32 characters (`openssl rand -hex 32` makes one)');
const list = text.transform((value) => value.split(/[\s,]+/).filter(Boolean));
const httpUrl = z.url({ protocol: /^https?$/, error: 'must be a URL that starts with https:// or http://' });
const postgresUrl = text
  .regex(/^postgres(ql)?:\/\//i, { error: 'must be a URL such as postgres://user:password@host/database', abort: true })
  .refine((url) => !/^\w+:\/\/([^/?#]*@)?[^/?#@]*,[^/?#@]*([/?]|$)|[?&]host=[^&]*(,|%2C)/i.test(url), {
    error: 'names several hosts, and Teslim takes one: give it a name or a proxy that always leads to the primary',
    abort: true,
  })
  // node-postgres takes a URL with no host, as for a socket.
  .refine((url) => URL.canParse(url.replace('@/', '@host/')), {
    error: 'is not a valid URL: check its port, and percent-encode any #, / or ? in its password',
  });

// A browser's address bar gives the braces escaped. It goes into every alert, and the portal reads it before any sign-in.
const entryUrl = text
  .max(500, 'must be at most 500 characters')
  .overwrite((url) => url.replace(/%7B(\w+)%7D/gi, '{$1}'))
  .regex(/^https?:\/\//i, { error: 'must be a URL that starts with https:// or http://', abort: true })
  .refine((url) => !/[{}]/.test(url.replace(/\{appId\}|\{next\}/g, '')), {
    error: 'may hold {appId} and {next}, spelt so, and nothing else in braces',
    abort: true,
  })
  .refine((url) => URL.canParse(url), { error: 'is not a valid URL: check its host and port', abort: true })
  .refine(
    (url) => !new URL(url).host.includes('{'),
    'must have {appId} and {next} in its path or query, not in its host',
  )
  .refine(
    (url) => !new URL(url).username && !new URL(url).password,
    'must hold no user name or password, since everyone sees it',
  );

// Also what keeps them from ending a Content-Security-Policy's directive, which has no form for an IPv6 address.
const isOrigin = (url: string): boolean => /^https?:\/\/[\p{L}\d_.-]+(:\d+)?\/?$/iu.test(url) && URL.canParse(url);

const embedOrigins = list
  .refine((urls) => urls.every(isOrigin), {
    error: 'must list origins, such as https://app.example.com, each with its scheme and with no path or wildcard',
    abort: true,
  })
  .transform((urls) => [...new Set(urls.map((url) => new URL(url).origin))]);

const headerPrefix = text
  .overwrite((prefix) => prefix.replace(/-$/, ''))
  .max(40, 'must be at most 40 characters')
  .regex(/^[a-z][a-z\d]*(-[a-z\d]+)*$/i, 'must be ASCII letters, digits and hyphens, such as acme or x-acme');

const proxyUrl = text
  .regex(/^https?:\/\//i, { error: 'must be a URL such as http://user:password@host:3128', abort: true })
  .refine(
    (url) => URL.canParse(url) && /^\w+:\/\/[^/?#\\]+\/?$/.test(url),
    'must be a URL with no path: check its port, and percent-encode any #, / or ? in its password',
  );

const isAddressOrRange = (range: string): boolean =>
  isIP(range.replace(/\/\d+$/, '')) > 0 && (!range.includes('/') || ipaddr.isValidCIDR(range));

export const retention = text
  .transform(parseDuration)
  .pipe(
    z
      .number(says('not-duration'))
      .min(SHORTEST_RETENTION_MS, says('retention-too-short', { least: retentionText(SHORTEST_RETENTION_MS) })),
  );

function whole(min: number, max: number): z.ZodType<number, string> {
  return text
    .refine((value) => /^\d+$/.test(value) && +value >= min && +value <= max, {
      error: `must be a whole number from ${min} to ${max}`,
    })
    .transform(Number);
}

function oneOf<const Word extends string>(words: readonly Word[]): z.ZodType<Word, string> {
  return text.toLowerCase().pipe(z.enum(words, `must be one of ${words.join(', ')}`));
}

function isProxyList(ranges: string[]): boolean {
  try {
    proxyaddr.compile(ranges);
    return true;
  } catch {
    return false;
  }
}

const variables = z.object({
  DATABASE_URL: postgresUrl.optional(),
  TESLIM_DIRECT_DATABASE_URL: postgresUrl.optional(),
  TESLIM_POOL_SIZE: whole(2, 1000).default(10),
  TESLIM_SECRET: secret.optional(),
  TESLIM_SECRET_PREVIOUS: secret.optional(),
  TESLIM_URL: httpUrl
    .pipe(text.regex(/^\w+:\/\/[^/?#@]+\/?$/, 'must have no path: Teslim needs a host name or a port of its own'))
    .transform((url) => new URL(url).origin)
    .optional(),
  TESLIM_ENTRY_URL: entryUrl.optional(),
  TESLIM_EMBED_ORIGINS: embedOrigins.default([]),
  TESLIM_HEADER_PREFIX: headerPrefix.default(OWN_PREFIX),
  PORT: whole(0, 65535).default(3000),
  TESLIM_HOST: text.default('127.0.0.1'),
  TESLIM_TRUST_PROXY: list.refine(isProxyList, 'must list addresses or CIDR ranges, such as 10.0.0.0/8').default([]),
  TESLIM_API_KEY: text
    .min(24, 'must be at least 24 characters')
    .regex(/^[!-~]*$/, 'must be printable ASCII with no spaces, because it travels in a header')
    .optional(),
  TESLIM_ALLOW_NETWORKS: list
    .refine((ranges) => ranges.every(ipaddr.isValidCIDR), 'must list CIDR ranges, such as 10.1.0.0/16,192.168.1.7/32')
    .default([]),
  TESLIM_PROXY_URL: proxyUrl.optional(),
  TESLIM_SOURCE_IPS: list
    .refine((ranges) => ranges.every(isAddressOrRange), 'must list IP addresses or CIDR ranges, such as 203.0.113.7')
    .default([]),
  TESLIM_DEFAULT_POLICY: text.toLowerCase().default('standard'),
  TESLIM_RETENTION: retention.optional(),
  TESLIM_AUDIT_RETENTION: retention.optional(),
  TESLIM_SIGNUP: oneOf(['invite', 'open']).default('invite'),
  TESLIM_SMTP_URL: text
    .refine(isSmtpUrl, 'must be a URL such as smtps://user:password@host: percent-encode any #, / or ? in its password')
    .optional(),
  TESLIM_MAIL_FROM: text.includes('@', 'must be an e-mail address').optional(),
  TESLIM_TELEGRAM_URL: httpUrl.transform((url) => url.replace(/\/$/, '')).default('https://api.telegram.org'),
  TESLIM_OIDC_ISSUER: httpUrl.optional(),
  TESLIM_OIDC_CLIENT_ID: text.optional(),
  TESLIM_OIDC_CLIENT_SECRET: text.optional(),
  TESLIM_OIDC_NAME: text.default('SSO'),
  TESLIM_LOG_LEVEL: oneOf(LOG_LEVELS).default('info'),
});

type Variables = z.infer<typeof variables>;

export const SETTING_NAMES = variables.keyof().options;

/** Each of these is of no use without the ones beside it. */
const NEEDS: [keyof Variables, ...(keyof Variables)[]][] = [
  ['TESLIM_DIRECT_DATABASE_URL', 'DATABASE_URL'],
  ['TESLIM_SMTP_URL', 'TESLIM_MAIL_FROM'],
  ['TESLIM_OIDC_ISSUER', 'TESLIM_OIDC_CLIENT_ID', 'TESLIM_OIDC_CLIENT_SECRET'],
  ['TESLIM_OIDC_CLIENT_ID', 'TESLIM_OIDC_ISSUER'],
  ['TESLIM_OIDC_CLIENT_SECRET', 'TESLIM_OIDC_ISSUER'],
];

/** An empty variable counts as unset. No message repeats a value, since many are secrets. */
export function readVariables(env: Environment): Variables {
  const parsed = variables.safeParse(
    Object.fromEntries(SETTING_NAMES.map((name) => [name, env[name]?.trim() || undefined])),
  );
  if (!parsed.success) {
    throw new CommandError(
      'invalid',
      parsed.error.issues.map(({ path, message }) => `${String(path[0])} ${englishOf(message)}.`).join(' '),
    );
  }
  for (const [name, ...needed] of NEEDS) {
    const missing = needed.filter((other) => !parsed.data[other]);
    if (parsed.data[name] && missing.length > 0)
      throw new CommandError('invalid', `${name} needs ${missing.join(' and ')} too.`);
  }
  return parsed.data;
}

/** A template that lacks a value leaves an empty one. For these, doing without means another database, or another key. */
export function refuseEmpty(env: Environment, name: 'DATABASE_URL' | 'TESLIM_SECRET'): void {
  if (env[name]?.trim() === '')
    throw new CommandError('invalid', `${name} is set, but empty. Give it a value, or unset it.`);
}

/** With the further checks for a process that serves. Under --local, its own address is the one that people use. */
export function readServingVariables(env: Environment, { local = false } = {}): Variables {
  refuseEmpty(env, 'DATABASE_URL');
  refuseEmpty(env, 'TESLIM_SECRET');
  const read = readVariables(env);
  // It refuses an option that would undo TLS.
  if (read.TESLIM_SMTP_URL) smtpOptionsOf(read.TESLIM_SMTP_URL);
  if (local || read.TESLIM_URL) return read;
  if (read.TESLIM_SMTP_URL)
    throw new CommandError('invalid', 'TESLIM_SMTP_URL needs TESLIM_URL too: it is where the links in a mail lead.');
  if (read.TESLIM_OIDC_ISSUER)
    throw new CommandError(
      'invalid',
      'TESLIM_OIDC_ISSUER needs TESLIM_URL too: it is where the provider sends people back.',
    );
  return read;
}

export function readSettings(env: Environment, { local = false, demo = false } = {}): Settings {
  const read = readServingVariables(env, { local });
  if (!read.TESLIM_SECRET) {
    throw new CommandError('invalid', 'DATABASE_URL needs TESLIM_SECRET too (`openssl rand -hex 32` makes one).');
  }
  const { TESLIM_OIDC_ISSUER: issuer, TESLIM_OIDC_CLIENT_ID: clientId, TESLIM_OIDC_CLIENT_SECRET: clientSecret } = read;
  return {
    databaseUrl: read.DATABASE_URL,
    directDatabaseUrl: read.TESLIM_DIRECT_DATABASE_URL,
    poolSize: read.TESLIM_POOL_SIZE,
    secret: read.TESLIM_SECRET,
    previousSecret: read.TESLIM_SECRET_PREVIOUS,
    url: read.TESLIM_URL,
    entryUrl: read.TESLIM_ENTRY_URL,
    embedOrigins: read.TESLIM_EMBED_ORIGINS,
    headerPrefix: read.TESLIM_HEADER_PREFIX,
    port: read.PORT,
    host: read.TESLIM_HOST,
    trustProxy: read.TESLIM_TRUST_PROXY,
    apiKey: read.TESLIM_API_KEY,
    allowNetworks: [...read.TESLIM_ALLOW_NETWORKS, ...(local ? LOOPBACK : [])],
    proxyUrl: read.TESLIM_PROXY_URL,
    sourceIps: [...new Set(read.TESLIM_SOURCE_IPS)],
    defaultPolicy: read.TESLIM_DEFAULT_POLICY,
    retentionMs: read.TESLIM_RETENTION,
    auditRetentionMs: read.TESLIM_AUDIT_RETENTION,
    signup: read.TESLIM_SIGNUP,
    smtpUrl: read.TESLIM_SMTP_URL,
    mailFrom: read.TESLIM_MAIL_FROM,
    telegramUrl: read.TESLIM_TELEGRAM_URL,
    oidc:
      issuer && clientId && clientSecret ? { issuer, clientId, clientSecret, name: read.TESLIM_OIDC_NAME } : undefined,
    ...readTraceSettings(env),
    logLevel: read.TESLIM_LOG_LEVEL,
    local,
    demo,
  };
}
