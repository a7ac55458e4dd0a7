import { z } from 'zod';
import { route } from '@/api/route';
import { recoveredOut, rekeyOut } from '@/api/schemas/admin';
import { timeIn } from '@/api/schemas/common';
import { actorOf } from '@/lib/access/caller';
import { recoverAll } from '@/lib/recoveries/recover-all';
import { rekey } from '@/lib/secrets/rekey';

/** What `teslim admin` calls. */
export const adminRoutes = [
  route({
    method: 'post',
    path: '/admin/rekey',
    summary: 'Encrypt every stored secret with the current TESLIM_SECRET',
    access: 'operator',
    audit: 'installation.rekeyed',
    response: rekeyOut,
    ownIdempotency: true,
    handle: ({ ctx }) => rekey(ctx),
  }),
  route({
    method: 'post',
    path: '/admin/recover',
    summary: 'Recover every endpoint that has missed a message since a time',
    access: 'operator',
    audit: { action: 'installation.recovered', shows: ['since', 'activate'] },
    body: z.object({
      since: timeIn,
      activate: z.boolean().default(false).describe('First activate the endpoints that a policy disabled'),
    }),
    response: recoveredOut,
    status: 202,
    handle: async ({ ctx, caller, body }) => ({ data: await recoverAll(ctx, { ...body, actor: actorOf(caller) }) }),
  }),
];
