import { readBrandName } from '@/lib/base/branding';
import type { AlertChannel, Prisma } from '@/lib/base/db/generated/client';
import type { Context } from '@/lib/context';
import { ProxyFault } from '@/lib/engine/send/proxy';
import { createSender } from '@/lib/engine/send/sender';
import { entryLink } from '@/policy/entry';
import type { Destination } from './destination';
import { SERVICES } from './services';
import type { Verdict } from './services/service';
import type { Style, Text } from './text/compose';
import { wordsIn } from './text/words';

export const NO_TROUBLE = { lastError: null, lastErrorCause: null, refusedAt: null };

export async function styleOf(ctx: Context, channel: AlertChannel): Promise<Style> {
  const { settings } = ctx;
  const { maxLength, escape } = SERVICES[channel.kind];
  // An operator has an account. The entry page is for the operator's customers.
  const entryUrl = channel.appId ? settings.entryUrl : undefined;
  const linkTo: Style['linkTo'] = (path) => entryLink(entryUrl, path) ?? (settings.url && settings.url + path);
  return { maxLength, escape, words: wordsIn(channel.language, await readBrandName(ctx)), linkTo };
}

/** The operator's own channels go round a proxy that has failed, or nobody would hear of it. */
async function send(ctx: Context, channel: AlertChannel, text: Text): Promise<Verdict> {
  const [service, to] = [SERVICES[channel.kind], ctx.vault.open<Destination>(channel.sealed)];
  try {
    return await service.send(ctx, to, text);
  } catch (error) {
    if (!(error instanceof ProxyFault)) throw error;
    if (channel.appId) return { result: 'failed', error: error.message, cause: 'proxy' };
    const sender = createSender({ clock: ctx.clock, allowNetworks: ctx.settings.allowNetworks });
    return service.send({ ...ctx, sender }, to, text).finally(() => sender.close());
  }
}

/** Sends one text, and notes on the channel what its owner should know of the result. */
export async function sendText(ctx: Context, channel: AlertChannel, text: Text): Promise<Verdict> {
  const verdict = await send(ctx, channel, text);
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
