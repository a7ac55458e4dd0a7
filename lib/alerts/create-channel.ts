import type { AlertChannel } from '@/lib/base/db/generated/client';
import { Refusal } from '@/lib/base/errors';
import { newId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import type { Trigger } from '@/policy/alerts/facts';
import { FRESH_PACE } from '@/policy/alerts/pace';
import { checkDestination, type Destination } from './destination';
import { ownedBy, type Owner } from './find-channel';

export const MAX_CHANNELS = 20;

// One owner's channels are added one at a time, so that the count holds at commit. The operator has no row to lock.
const TAKE_TURN = `select count(*)::int from pg_advisory_xact_lock(hashtext('teslim.alert_channel'), hashtext($1))`;

export type Preferences = { name: string; language: string; triggers: Trigger[] };

export async function createChannel(
  ctx: Context,
  owner: Owner,
  { name, language, triggers, ...destination }: Preferences & Destination,
): Promise<AlertChannel> {
  const sealed = ctx.vault.seal(await checkDestination(ctx, owner, destination));
  const now = ctx.clock.now();
  const identity = { id: newId('ach', now), appId: owner?.app.id, kind: destination.kind, createdAt: new Date(now) };
  return ctx.db.transaction(async ({ prisma, sql }) => {
    await sql(TAKE_TURN, [owner?.app.id ?? '']);
    if ((await prisma.alertChannel.count({ where: ownedBy(owner) })) >= MAX_CHANNELS) {
      throw new Refusal('limit-channels', { count: MAX_CHANNELS });
    }
    return prisma.alertChannel.create({ data: { ...identity, sealed, name, language, triggers, pace: FRESH_PACE } });
  });
}
