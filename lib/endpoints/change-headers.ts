import type { Scope } from '@/lib/access/scope';
import type { Endpoint } from '@/lib/base/db/generated/client';
import type { Context } from '@/lib/context';
import { checkHeaders } from '@/lib/engine/send/check-headers';
import { type Edit, editEndpoint } from './edit-endpoint';

type Headers = Record<string, string>;

export type HeadersAfter = (before: Headers) => Headers;

/** Sets each header of `patch`, or removes it for null. A name matches in any letter case. */
export function withChanges(patch: Record<string, string | null>): HeadersAfter {
  const named = new Set(Object.keys(patch).map((name) => name.trim().toLowerCase()));
  return (before) => {
    const kept = Object.entries(before).filter(([name]) => !named.has(name.toLowerCase()));
    const set = Object.entries(patch).filter((entry): entry is [string, string] => entry[1] !== null);
    return Object.fromEntries([...kept, ...set]);
  };
}

/** Null if they are already so. */
export async function saveHeaders(
  ctx: Context,
  { secrets, save }: Edit,
  after: HeadersAfter,
): Promise<Endpoint | null> {
  const before = secrets.headers;
  const headers = checkHeaders(after(before), ctx.settings.headerPrefix);
  const set = Object.keys(headers).filter((name) => headers[name] !== before[name]);
  const removed = Object.keys(before).filter((name) => !Object.hasOwn(headers, name));
  if (set.length + removed.length === 0) return null;
  return save({ action: 'headers-changed', detail: { set, removed }, secrets: { headers } });
}

export async function changeHeaders(ctx: Context, scope: Scope, id: string, after: HeadersAfter): Promise<void> {
  await editEndpoint(ctx, scope, id, (edit) => saveHeaders(ctx, edit, after));
}
