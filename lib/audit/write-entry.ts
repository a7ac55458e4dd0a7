import type { Caller } from '@/lib/access/caller';
import type { Sql } from '@/lib/base/db/database';
import type { User } from '@/lib/base/db/generated/client';
import { IDEMPOTENCY_KEPT_MS } from '@/lib/base/idempotency';
import { newId } from '@/lib/base/ids';
import { COMMAND_NAME } from '@/policy/access';
import {
  type ActorKind,
  type Changes,
  type EndpointEdit,
  foldAddress,
  groupsOf,
  type Readers,
  takeAddresses,
} from '@/policy/audit';
import type { Instant } from '@/policy/time';

export type Actor = {
  kind: ActorKind;
  id: string | null;
  name: string | null;
  sessionId: string | null;
  operator: boolean;
};

export type Entry = {
  actor: Actor;
  ip: string | null;
  action: string;
  appId: string | null;
  targetId: string | null;
  changes: Changes;
  edits?: EndpointEdit[];
  readers: Readers;
  /** Of the entries with one `callKey`, only the first in `onceInMs` is written. */
  callKey?: string;
  onceInMs?: number;
};

const ANONYMOUS: Actor = { kind: 'anonymous', id: null, name: null, sessionId: null, operator: false };

export function auditActorOf(caller: Caller | undefined): Actor {
  if (!caller) return ANONYMOUS;
  const { kind, id, name, sessionId, operator, tokenId, keyApp } = caller;
  if (!tokenId && name === COMMAND_NAME) return { kind: 'command', id: null, name, sessionId, operator };
  return { kind, id, name, sessionId, operator: operator || keyApp !== null };
}

/** For a call that makes an account or enters one, and so has no caller yet. */
export function userActor({ id, email, operator }: User, sessionId: string | null = null): Actor {
  return { kind: 'user', id, name: email, sessionId, operator };
}

const FIND_REPEATED = 'select id from teslim.audit_entry where call_key = $1 and at > $2 limit 1';

// Neither part reads the other, or Citus would send the entry to every node.
const WRITE = `
  with entry as (
    insert into teslim.audit_entry select * from json_populate_record(null::teslim.audit_entry, $1::text::json)
  ), addresses as (
    insert into teslim.audit_address (entry_id, place, address, folded)
    select $3::text, place, address, folded from json_to_recordset($2::text::json) as named(place int, address text, folded text)
  )
  select 1 as written`;

/** Returns whether it did, which it does not for a repeat. */
export async function writeEntry(sql: Sql, entry: Entry, now: Instant): Promise<boolean> {
  const { actor, ip, action, changes, readers, onceInMs = IDEMPOTENCY_KEPT_MS } = entry;
  if (entry.callKey && (await sql(FIND_REPEATED, [entry.callKey, new Date(now - onceInMs)])).length > 0) return false;
  const { rest, addresses } = takeAddresses([actor.name, actor.sessionId, entry.targetId, changes, entry.edits]);
  const row = {
    ...{ id: newId('aud', now), at: new Date(now), ip, action, readers, app_id: entry.appId, call_key: entry.callKey },
    ...{ actor_kind: actor.kind, actor_id: actor.id, by_operator: actor.operator },
    ...{ actor_name: rest[0], session_id: rest[1], target_id: rest[2], changes: rest[3], edits: rest[4] },
    groups: groupsOf(changes),
  };
  const named = addresses.map((address, place) => ({ place, address, folded: foldAddress(address) }));
  await sql(WRITE, [JSON.stringify(row), JSON.stringify(named), row.id]);
  return true;
}
