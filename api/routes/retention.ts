import { z } from 'zod';
import { route } from '@/api/route';
import { noteAudit } from '@/lib/audit/trail';
import { retention } from '@/lib/base/settings';
import { readRetention } from '@/lib/engine/state/read-retention';
import { countExpiring } from '@/lib/retention/expire';
import { storeRetention } from '@/lib/retention/setting';
import { requireWholeHistory } from '@/lib/upgrade/stage';
import { retentionText } from '@/policy/retention';

const retentionOut = z
  .object({
    retention: z.string(),
    previous: z.string().nullable(),
    deletes: z
      .object({
        messages: z.int(),
        deliveries: z.int(),
        missed: z.int().describe('Messages that an endpoint never got, and that Recover could still send'),
        exact: z.boolean().describe('False when counting stopped early: there are more'),
      })
      .describe('What is older than that, and goes at once'),
  })
  .meta({ id: 'RetentionOut' });
export type RetentionOut = z.infer<typeof retentionOut>;

export const retentionRoutes = [
  route({
    method: 'post',
    path: '/admin/retention',
    summary: 'Set how long messages and finished deliveries are kept, and say what that deletes',
    access: 'operator',
    audit: 'retention.updated',
    body: z.object({ retention, dryRun: z.boolean().default(false).describe('Only counts') }),
    response: retentionOut,
    async handle({ ctx, body }) {
      await requireWholeHistory(ctx);
      const previousMs = await readRetention(ctx.db.sql);
      const deletes = await countExpiring(ctx, new Date(Math.max(0, ctx.clock.now() - body.retention)));
      const previous = previousMs === Infinity ? null : retentionText(previousMs);
      noteAudit(ctx, { changes: { retention: { from: previous, to: retentionText(body.retention) } } });
      if (!body.dryRun) await storeRetention(ctx, body.retention);
      return { retention: retentionText(body.retention), previous, deletes };
    },
  }),
];
