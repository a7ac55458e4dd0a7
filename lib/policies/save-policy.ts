import type { Context } from '@/lib/context';
import { Refusal } from '@/lib/errors';
import { wakeLanesUnder } from '@/lib/lanes/wake';
import { isPreset } from '@/policy/presets';
import type { PolicyDocument } from '@/policy/schema';

// An unchanged document keeps its `updated_at`, from which the ages of deliveries are reckoned: a deploy that puts its
// policies each time must not keep restarting them. A row that this statement inserted has no `xmax`.
const SAVE = `
  insert into teslim.policy as p (name, document, created_at, updated_at) values ($1, $2::text::json, $3, $3)
  on conflict (name) do update set document = excluded.document, updated_at = $3
    where p.document::jsonb <> excluded.document::jsonb
  returning xmax = 0 as created`;

export async function savePolicy(ctx: Context, name: string, document: PolicyDocument): Promise<{ created: boolean }> {
  if (isPreset(name)) throw new Refusal('preset-read-only', { name });
  return ctx.db.sqlTransaction(async (sql) => {
    const [saved] = await sql<{ created: boolean }>(SAVE, [name, JSON.stringify(document), new Date(ctx.clock.now())]);
    if (saved?.created === false) await wakeLanesUnder(sql, { policy: name });
    return saved ?? { created: false };
  });
}
