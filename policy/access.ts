import { HOUR_MS } from './time';

export const APP_ROLES = ['developer', 'read-only'] as const;
export type AppRole = (typeof APP_ROLES)[number];
export type Role = 'operator' | AppRole;

export const KEY_SCOPES = ['publish', 'portal-access', 'read', 'metrics'] as const;
export type KeyScope = (typeof KEY_SCOPES)[number];

type Scoped = { access: string; scopes?: readonly KeyScope[] };

/**
 * Whether a caller's scopes leave a route open. A read-only operator has `read`, and also what any user has for their
 * own account.
 */
export function isInScope(caller: { kind: string; scopes: readonly KeyScope[] | null }, route: Scoped): boolean {
  if (!caller.scopes || (caller.kind === 'user' && route.access === 'signed-in')) return true;
  return caller.scopes.some((scope) => route.scopes?.includes(scope));
}

/** A key for one application is an operator on these routes, inside that application. On all others it is as its token. */
export function actsAsOperator({ access, scopes = [] }: Scoped): boolean {
  return access.endsWith('operator') && (scopes.includes('publish') || scopes.includes('portal-access'));
}

export const PASSWORD_LENGTH = { min: 8, max: 256 };

/** What a history or `createdBy` holds for the `teslim` command, the settings' key and a guest. The portal words them. */
export const COMMAND_NAME = 'teslim command';
export const SETTINGS_KEY_NAME = 'TESLIM_API_KEY';
export const GUEST_NAME = 'Portal link';

/** Someone who came by a portal link. A guest sees no member's address, and cannot rename the application. */
export function isGuest(caller: { kind: string }): boolean {
  return caller.kind === 'visitor';
}

/** The header in which a tab of the portal names the caller whom it shows. Its cookie is shared with other tabs. */
export const EXPECTED_CALLER_HEADER = 'teslim-expected-caller';

/**
 * Whether a caller may let others into an application, or shut them out.
 * A token or a portal link may not: what it handed out would outlive its own expiry or revocation.
 */
export function mayGrantAccess(caller: { kind: string; operator: boolean }, role: AppRole | undefined): boolean {
  return caller.operator || (caller.kind === 'user' && role === 'developer');
}

/** Whatever lets someone in. A `session` is among them when a sign-in link began it. */
export const ACCESS_KINDS = ['key', 'portal', 'session', 'invitation', 'reset', 'signIn'] as const;
export type AccessKind = (typeof ACCESS_KINDS)[number];

/** `role` is the maker's in the application that it is for. What its maker could no longer make ends. */
export function mayMake(
  maker: { kind: string; operator: boolean; scopes?: readonly KeyScope[] | null; keyApp?: object | null },
  role: AppRole | undefined,
  kind: string,
): boolean {
  if (maker.scopes ?? maker.keyApp) return kind === 'portal' && (maker.scopes?.includes('portal-access') ?? true);
  return kind === 'key' || kind === 'invitation' ? mayGrantAccess(maker, role) : maker.operator;
}

/** These lead into an account, which has no expiry, so a key that has one makes none of them. */
export function opensAccount(kind: AccessKind): boolean {
  return kind !== 'key' && kind !== 'portal';
}

/** Nothing outlives the key that made it. Null is never. */
export function cappedExpiry(wanted: Date | null, makers: Date | null): Date | null {
  return makers && (!wanted || wanted > makers) ? makers : wanted;
}

/** How long the provider's word for someone holds, and so how long they stay in once it has disabled them. */
export const CONNECTED_SESSION_MS = 12 * HOUR_MS;

/** A connected account has no password. Only once there is no provider at all can an operator give it one again. */
export function mayBeGivenPassword(account: { identity: string | null }, settings: { oidc?: object }): boolean {
  return account.identity === null || !settings.oidc;
}

/** Where a stranger can be a developer, an account's address is proved by a link that only its mailbox gets. */
export function verifiesByMail(settings: { signup: string; smtpUrl?: string }): boolean {
  return settings.signup === 'open' && Boolean(settings.smtpUrl);
}

/** With open sign-up a sandbox's developer is anyone at all, and must not have the operator's server mail strangers. */
export function mailsOnlyMembers(
  settings: { signup: string },
  caller: { operator: boolean },
  app: { environment: string },
): boolean {
  return !caller.operator && settings.signup === 'open' && app.environment === 'sandbox';
}
