import type { Scope } from '@/lib/access/scope';
import type { Context } from '@/lib/context';
import { checkHeaders } from '@/lib/send/check-headers';
import { editEndpoint } from './edit-endpoint';

type Headers = Record<string, string>;

async function changeHeaders(
  ctx: Context,
  scope: Scope,
  id: string,
  after: (before: Headers) => Headers,
): Promise<void> {
  await editEndpoint(ctx, scope, id, async ({ secrets: { headers: before }, save }) => {
    const headers = checkHeaders(after(before));
    const set = Object.keys(headers).filter((name) => headers[name] !== before[name]);
    const removed = Object.keys(before).filter((name) => !Object.hasOwn(headers, name));
    if (set.length + removed.length > 0)
      await save({ action: 'headers-changed', detail: { set, removed }, secrets: { headers } });
  });
}

export function replaceHeaders(ctx: Context, scope: Scope, id: string, headers: Headers): Promise<void> {
  return changeHeaders(ctx, scope, id, () => headers);
}

/** Sets each header of `patch`, or removes it for null. A name matches in any letter case. */
export function patchHeaders(
  ctx: Context,
  scope: Scope,
  id: string,
  patch: Record<string, string | null>,
): Promise<void> {
  const named = new Set(Object.keys(patch).map((name) => name.trim().toLowerCase()));
  return changeHeaders(ctx, scope, id, (before) => {
    const kept = Object.entries(before).filter(([name]) => !named.has(name.toLowerCase()));
    const set = Object.entries(patch).filter((entry): entry is [string, string] => entry[1] !== null);
    return Object.fromEntries([...kept, ...set]);
  });
}
