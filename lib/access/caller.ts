import type { Prisma } from '@/lib/db/generated/client';
import { Refusal } from '@/lib/errors';
import type { AppRole } from '@/policy/access';

/** Who makes a request. */
export type Caller = {
  /** A signed-in user, an API key or application token, or someone who came by a portal link. */
  kind: 'user' | 'key' | 'visitor';
  /** The user's id, else the token's. */
  id: string;
  /** The user's e-mail address, else the token's name. */
  name: string;
  /** The row that lets the caller in. Null for the key in the settings. */
  tokenId: string | null;
  operator: boolean;
  /** By application id. An operator needs none. */
  roles: ReadonlyMap<string, AppRole>;
};

/** Whoever holds the settings: the caller behind TESLIM_API_KEY and the `teslim` command. */
export const SETTINGS_OPERATOR: Caller = {
  kind: 'key',
  id: 'settings',
  name: 'TESLIM_API_KEY',
  tokenId: null,
  operator: true,
  roles: new Map(),
};

export function roleOf({ readOnly }: { readOnly: boolean }): AppRole {
  return readOnly ? 'read-only' : 'developer';
}

/** How a history names the caller: an e-mail address, or a token's name. */
export function actorOf(caller: Caller): string {
  return caller.name;
}

export function visibleApplications(caller: Caller): Prisma.ApplicationWhereInput {
  return { deletedAt: null, ...(caller.operator ? {} : { AND: { id: { in: [...caller.roles.keys()] } } }) };
}

/** `action` completes "Only an operator may …". */
export function requireOperator(caller: Caller, action = 'do this'): void {
  if (!caller.operator) throw new Refusal('forbidden', `Only an operator may ${action}.`);
}
