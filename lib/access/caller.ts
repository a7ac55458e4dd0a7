import type { Prisma, Token } from '@/lib/base/db/generated/client';
import { Refusal } from '@/lib/base/errors';
import { type AppRole, COMMAND_NAME, isGuest, isInScope, type KeyScope } from '@/policy/access';

/** The columns by which a token or a link knows its maker. */
export type Maker = Pick<Token, 'makerUserId' | 'makerKeyId' | 'makerSetting' | 'makerOperatorIds'>;

export const NO_MAKER: Maker = { makerUserId: null, makerKeyId: null, makerSetting: null, makerOperatorIds: [] };

export function makerOf({ makerUserId, makerKeyId, makerSetting, makerOperatorIds }: Maker): Maker {
  return { makerUserId, makerKeyId, makerSetting, makerOperatorIds };
}

/** The makers of what a user makes on the word of `above`, such as the maker of the link that signed them in. */
export function userBelow(above: Maker, userId: string): Maker {
  const operators = new Set([...above.makerOperatorIds, above.makerUserId ?? userId]);
  operators.delete(userId);
  return { ...makerOf(above), makerUserId: userId, makerOperatorIds: [...operators] };
}

/** Who makes a request. */
export type Caller = {
  /** A signed-in user, an API key or application token, or someone who came by a portal link. */
  kind: 'user' | 'key' | 'visitor';
  /** The user's id, else the token's. */
  id: string;
  /** The user's e-mail address, else the token's name. */
  name: string;
  /** The row that lets the caller in. Null for the command and for TESLIM_API_KEY. */
  tokenId: string | null;
  /** A user's sign-in, or the operator's own name for a portal visit. */
  sessionId: string | null;
  operator: boolean;
  /** Null unless a key was made with some, or an operator's account is read-only. */
  scopes: readonly KeyScope[] | null;
  /** For an operator's key that is held to one application. */
  keyApp: { id: string; uid: string | null } | null;
  /** By application id. An operator needs none. */
  roles: ReadonlyMap<string, AppRole>;
  /** For whatever the caller makes. */
  maker: Maker;
  /** When the caller's key expires. Null for a user, whose tokens do not end with a sign-in. */
  keyExpiresAt: Date | null;
};

/** The `teslim` command, run by whoever holds the database or its folder. It is no key, so what it makes has no maker. */
export const COMMAND: Caller = {
  kind: 'key',
  id: 'settings',
  name: COMMAND_NAME,
  tokenId: null,
  sessionId: null,
  operator: true,
  scopes: null,
  keyApp: null,
  roles: new Map(),
  maker: NO_MAKER,
  keyExpiresAt: null,
};

export function roleOf({ readOnly }: { readOnly: boolean }): AppRole {
  return readOnly ? 'read-only' : 'developer';
}

/** How a history names the caller: an e-mail address, or a token's name. */
export function actorOf(caller: Caller): string {
  return caller.name;
}

export function visibleApplications(caller: Caller): Prisma.ApplicationWhereInput {
  if (caller.operator) return { deletedAt: null };
  // A user may be in more applications than a statement can have parameters. A token has one.
  const own =
    caller.kind === 'user' ? { members: { some: { userId: caller.id } } } : { id: { in: [...caller.roles.keys()] } };
  return { deletedAt: null, AND: own };
}

/** `field` names what only an operator may set, where the rest of the request is open to others. */
export function requireOperator(caller: Caller, field?: string): void {
  if (caller.operator) return;
  throw field ? new Refusal('operators-only-field', { field }) : new Refusal('operators-only');
}

export function requireScope(caller: Caller, route: Parameters<typeof isInScope>[1]): void {
  if (isInScope(caller, route)) return;
  if (caller.kind === 'user') throw new Refusal('read-only');
  throw new Refusal('out-of-scope', { scopes: caller.scopes?.join(', ') ?? '' });
}

/** Whether the caller's key is for another application than the one with this id or uid. */
export function isOutsideKey({ keyApp }: Caller, app: string): boolean {
  return keyApp !== null && app !== keyApp.id && app !== keyApp.uid;
}

/** A key for one application, as the operator that it is there. A route whose path names no `app` checks each itself. */
export function operatingIn(caller: Caller, app: string | undefined): Caller {
  if (app !== undefined && isOutsideKey(caller, app)) throw new Refusal('no-application', { app });
  return { ...caller, operator: true };
}

export function refuseGuest(caller: Caller): void {
  if (isGuest(caller)) throw new Refusal('not-for-guests');
}
