import type { Context as Http } from 'hono';
import type { Caller } from '@/lib/access/caller';
import { findApplication } from '@/lib/access/find-application';
import { type ApplicationFields, createApplication } from '@/lib/applications/create-application';
import { findOrCreate } from '@/lib/base/db/uid';
import { movedTo, Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { auditCreation } from './audit';

export type Calling = { ctx: Context; caller: Caller; http: Http };

/**
 * For a request that brings an `application` along, to be made unless the one that it `named` exists.
 * Making it is a change of its own, which no scope allows, and has an entry of its own.
 */
export async function ensureApplication(
  call: Calling,
  named: string,
  fields: ApplicationFields,
  otherUid: 'uid-not-in-path' | 'uid-not-app-id' = 'uid-not-in-path',
): Promise<void> {
  await findOrCreate({
    find: () => findApplication(call.ctx, named),
    async create() {
      if (call.caller.scopes ?? call.caller.keyApp)
        throw new Refusal('scoped-key-makes-no-application', { app: named });
      if (fields.uid !== named) throw new Refusal(otherUid).at('uid');
      return auditCreation(call, 'application.created', null, (ctx) => createApplication(ctx, fields));
    },
  }).catch(movedTo((path) => ['application', ...path]));
}
