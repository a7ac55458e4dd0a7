import { findApplication } from '@/lib/access/find-application';
import { findOrCreate } from '@/lib/base/db/uid';
import { movedTo, Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { type ApplicationFields, createApplication } from './create-application';

/** For a request that brings an `application` along, to be made unless the one that its path `named` exists. */
export async function ensureApplication(ctx: Context, named: string, fields: ApplicationFields): Promise<void> {
  await findOrCreate({
    find: () => findApplication(ctx, named),
    async create() {
      if (fields.uid !== named) throw new Refusal('uid-not-in-path').at('uid');
      return createApplication(ctx, fields);
    },
  }).catch(movedTo((path) => ['application', ...path]));
}
