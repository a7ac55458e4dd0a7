import { changesBetween, noteAudit } from '@/lib/audit/trail';
import type { AlertChannel, Prisma } from '@/lib/base/db/generated/client';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { FRESH_PACE } from '@/policy/alerts/pace';
import type { Preferences } from './create-channel';
import { checkDestination, type Destination } from './destination';
import { findChannel, type Owner } from './find-channel';
import { NO_TROUBLE } from './send-text';
import { wakeChannel } from './serve-channel';

export type ChannelChanges = Partial<
  Preferences & { botToken: string; chatId: string; threadId: number | null; url: string; address: string }
>;

const FIELDS: Record<Destination['kind'], string[]> = {
  telegram: ['botToken', 'chatId', 'threadId'],
  slack: ['url'],
  discord: ['url'],
  email: ['address'],
};

/** No `threadId` and a null one are the same. */
function differ(a: Record<string, unknown> & Destination, b: Record<string, unknown>): boolean {
  return FIELDS[a.kind].some((field) => (a[field] ?? null) !== (b[field] ?? null));
}

/** A new destination starts with a clean slate, and what waited for the old one goes to it at once. */
export async function updateChannel(
  ctx: Context,
  owner: Owner,
  id: string,
  changes: ChannelChanges,
): Promise<AlertChannel> {
  const { name, language, triggers, ...moved } = changes;
  const channel = await findChannel(ctx, owner, id);
  const foreign = Object.keys(moved).find((field) => !FIELDS[channel.kind].includes(field));
  if (foreign) throw new Refusal('foreign-channel-field', { kind: channel.kind, field: foreign }).at(foreign);
  const before = ctx.vault.open<Destination>(channel.sealed);
  const after = Object.keys(moved).length > 0 ? await checkDestination(ctx, owner, { ...before, ...moved }) : before;
  const data: Prisma.AlertChannelUpdateManyMutationInput = { name, language, triggers, sealed: channel.sealed };
  if (differ(before, after))
    Object.assign(data, { ...NO_TROUBLE, sealed: ctx.vault.seal(after), tested: false, pace: FRESH_PACE });
  const [saved] = await ctx.db.transaction(({ prisma }) => {
    const noted = changesBetween(
      { ...channel, ...before },
      { name, language, triggers, ...after },
      ['name', 'language', 'triggers'],
      FIELDS[channel.kind],
    );
    noteAudit(ctx, { changes: noted });
    return prisma.alertChannel.updateManyAndReturn({ where: { id, sealed: channel.sealed }, data });
  });
  // Someone else has just changed the destination, so these changes go on top of theirs.
  if (!saved) return updateChannel(ctx, owner, id, changes);
  if (saved.dueAt) await wakeChannel(ctx, saved);
  return saved;
}
