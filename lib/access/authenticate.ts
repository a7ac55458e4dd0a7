import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { hashToken } from './bearer-token';
import type { Caller } from './caller';
import { findCaller } from './find-caller';
import { readSessionCookie } from './session-cookie';
import { settingsCaller } from './settings-key';

/** A request's method, and its headers of these names. `expected` is the id of the caller whom a tab shows. */
export type Credentials = {
  method: string;
  authorization?: string;
  cookie?: string;
  origin?: string;
  host?: string;
  expected?: string;
};

const READS = new Set(['GET', 'HEAD']);

export async function authenticate(ctx: Context, credentials: Credentials): Promise<Caller> {
  // Any other scheme is not ours: a browser behind a proxy with a password sends Basic beside its cookie.
  const token = /^\s*bearer\s+(.*\S)/i.exec(credentials.authorization ?? '')?.[1];
  if (token !== undefined) return bearerCaller(ctx, token);

  const tokenId = credentials.cookie && (await readSessionCookie(ctx.settings, credentials.cookie));
  const caller = tokenId ? await findCaller(ctx, 'id', tokenId) : null;
  if (!caller) throw new Refusal(tokenId?.startsWith('vis_') ? 'guest-link-ended' : 'not-signed-in');
  if (credentials.expected && credentials.expected !== caller.id) throw new Refusal('other-sign-in');
  if (!READS.has(credentials.method)) requireOwnOrigin(ctx, credentials);
  return caller;
}

/** Whoever is signed in, with no check of where the request came from. */
export async function cookieCaller(ctx: Context, cookie: string | undefined): Promise<Caller | null> {
  const tokenId = cookie && (await readSessionCookie(ctx.settings, cookie));
  return tokenId ? findCaller(ctx, 'id', tokenId) : null;
}

async function bearerCaller(ctx: Context, token: string): Promise<Caller> {
  const hash = hashToken(token);
  const caller =
    settingsCaller(ctx.settings, hash) ??
    (await (token.startsWith('link_') ? framedCaller(ctx, hash) : findCaller(ctx, 'hash', hash)));
  if (!caller) {
    throw new Refusal('token-ended');
  }
  return caller;
}

/** A frame can keep no cookie, and its page may be loaded again. So it calls with its portal link, and never spends it. */
async function framedCaller(ctx: Context, hash: string): Promise<Caller | null> {
  if (ctx.settings.embedOrigins.length === 0) return null;
  const unspent = `select token_id as id from teslim.link where hash = $1 and purpose = 'portal'`;
  const [token] = await ctx.db.sql<{ id: string }>(unspent, [hash]);
  return token ? findCaller(ctx, 'id', token.id) : null;
}

function requireOwnOrigin({ settings }: Context, { origin = '', host }: Credentials): void {
  const from = URL.parse(origin);
  // The Host header serves too: a page cannot choose it, and the cookie reaches only the host that set it.
  const own = settings.url ? new URL(settings.url) : null;
  if (from && (from.origin === own?.origin || (from.host === host && (!own || from.protocol === own.protocol)))) return;
  throw new Refusal('foreign-origin');
}
