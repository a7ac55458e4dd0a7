import { findApplication } from '@/lib/access/find-application';
import { findOrCreate } from '@/lib/base/db/uid';
import { movedTo, Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { type ApplicationFields, createApplication } from './create-application';

/** For a request that brings an `application` along, to be made unless the one that it `named` exists. */
export async function ensureApplication(
  ctx: Context,
  named: string,
  fields: ApplicationFields,
  otherUid: 'uid-not-in-path' | 'uid-not-app-id' = 'uid-not-in-path',
): Promise<void> {
  await findOrCreate({
    find: () => findApplication(ctx, named),
    async create() {
      if (fields.uid !== named) throw new Refusal(otherUid).at('uid');
      return createApplication(ctx, fields);
    },
  }).catch(movedTo((path) => ['application', ...path]));
}
