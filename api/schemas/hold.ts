import { z } from 'zod';
import type { Hold } from '@/lib/base/db/generated/client';
import { flagIn, timeOut } from './common';

export const holdIn = z
  .object({ reason: z.string().trim().min(1).max(500).describe('Developers see it beside their waiting deliveries') })
  .meta({ id: 'HoldIn' });

export const releaseQuery = z.object({
  force: flagIn.optional().describe('Releases it though a retraction has failed under it'),
});

const releasing = z
  .boolean()
  .describe('It was released, and lifts once the running retractions have found all their messages');

export const holdOut = z
  .object({
    held: z.boolean(),
    scope: z
      .enum(['all', 'application'])
      .nullable()
      .describe('Which hold this is. Under both, an application’s own is shown.'),
    reason: z.string().nullable(),
    since: timeOut.nullable(),
    releasing,
  })
  .meta({ id: 'HoldOut' });
export type HoldOut = z.output<typeof holdOut>;

export function showHold(hold: Hold | null): z.input<typeof holdOut> {
  if (!hold) return { held: false, scope: null, reason: null, since: null, releasing: false };
  const { appId, reason, since, state } = hold;
  return { held: true, scope: appId ? 'application' : 'all', reason, since, releasing: state === 'releasing' };
}

export const applicationHoldOut = z
  .object({ appId: z.string(), appName: z.string(), reason: z.string(), since: timeOut, releasing })
  .meta({ id: 'ApplicationHoldOut' });
export type ApplicationHoldOut = z.output<typeof applicationHoldOut>;
