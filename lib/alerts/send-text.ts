import type { AlertChannel, Prisma } from '@/lib/base/db/generated/client';
import type { Context } from '@/lib/context';
import { entryLink } from '@/policy/entry';
import type { Destination } from './destination';
import { SERVICES } from './services';
import type { Verdict } from './services/service';
import type { Style, Text } from './text/compose';
import { wordsIn } from './text/words';

export const NO_TROUBLE = { lastError: null, lastErrorCause: null, refusedAt: null };

export function styleOf({ settings }: Context, channel: AlertChannel): Style {
  const { maxLength, escape } = SERVICES[channel.kind];
  // An operator has an account. The entry page is for the operator's customers.
  const entryUrl = channel.appId ? settings.entryUrl : undefined;
  const linkTo: Style['linkTo'] = (path) => entryLink(entryUrl, path) ?? (settings.url && settings.url + path);
  return { maxLength, escape, words: wordsIn(channel.language), linkTo };
}

/** Sends one text, and notes on the channel what its owner should know of the result. */
export async function sendText(ctx: Context, channel: AlertChannel, text: Text): Promise<Verdict> {
  const verdict = await SERVICES[channel.kind].send(ctx, ctx.vault.open<Destination>(channel.sealed), text);
  const now = new Date(ctx.clock.now());
  const data: Prisma.AlertChannelUpdateManyMutationInput =
    verdict.result === 'sent'
      ? { ...NO_TROUBLE, tested: true, lastSentAt: now }
      : { tested: true, lastError: verdict.error, lastErrorCause: verdict.cause ?? null };
  // Nobody could see, or mend, a refusal of the default mail.
  if (verdict.result === 'refused' && !channel.recipient) data.refusedAt = channel.refusedAt ?? now;
  if (verdict.movedTo) data.sealed = ctx.vault.seal(verdict.movedTo);
  // The verdict is about the destination that was tried, which may have been changed meanwhile.
  await ctx.db.prisma.alertChannel.updateMany({ where: { id: channel.id, sealed: channel.sealed }, data });
  return verdict;
}
