import { randomUUID } from 'node:crypto';
import type { Transaction } from '@/lib/base/db/database';
import type { Context } from '@/lib/context';
import { CATALOG_VERSION, forgetRules } from '@/lib/engine/publish/validation/rules';

const NEW_VERSION = `
  insert into teslim.setting (name, value) values ('${CATALOG_VERSION}', $1)
  on conflict (name) do update set value = excluded.value returning name`;

/** Changes take turns, by the lock on the version's row. `change` lists in `outdated` the types whose warnings no longer hold. */
export async function changeCatalog<Result>(
  ctx: Context,
  change: (tx: Transaction, outdated: string[]) => Promise<Result>,
): Promise<Result> {
  const result = await ctx.db.transaction(async (tx) => {
    await tx.sql(NEW_VERSION, [randomUUID()]);
    const outdated: string[] = [];
    const changed = await change(tx, outdated);
    if (outdated.length > 0) await tx.prisma.catalogWarning.deleteMany({ where: { eventType: { in: outdated } } });
    return changed;
  });
  forgetRules(ctx);
  return result;
}
