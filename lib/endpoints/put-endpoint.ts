import type { Scope } from '@/lib/access/scope';
import type { Endpoint } from '@/lib/base/db/generated/client';
import { findOrCreate, uidOfNew } from '@/lib/base/db/uid';
import type { Context } from '@/lib/context';
import { createEndpoint } from './create-endpoint';
import { findEndpointOrNull } from './find-endpoint';
import { updateEndpoint } from './update-endpoint';

type Whole = Parameters<typeof createEndpoint>[2];

/** Replaces the endpoint with this id or uid, or creates it. */
export function putEndpoint(
  ctx: Context,
  scope: Scope,
  named: string,
  fields: Omit<Whole, 'headers'>,
  { uid, headers }: Pick<Whole, 'uid' | 'headers'>,
): Promise<{ row: Endpoint; created: boolean }> {
  return findOrCreate({
    find: () => findEndpointOrNull(ctx, scope, named),
    create: () => createEndpoint(ctx, scope, { ...fields, headers, uid: uidOfNew(named, uid) }),
    update: ({ id }) =>
      updateEndpoint(ctx, scope, id, { ...fields, headers: headers && (() => headers), keepsRotation: true }),
  });
}
