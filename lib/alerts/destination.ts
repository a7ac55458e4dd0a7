import type { Context } from '@/lib/context';
import type { Environment } from '@/lib/db/generated/enums';
import { Refusal } from '@/lib/errors';
import { checkUrl, MASK } from '@/lib/send/check-url';

export type TelegramChat = { kind: 'telegram'; botToken: string; chatId: string; threadId?: number | null };

/** Where a channel's texts go: what its `sealed` column holds. */
export type Destination =
  TelegramChat | { kind: 'slack' | 'discord'; url: string } | { kind: 'email'; address: string };

/** `environment` is the application's. An operator's channel has none, and may use http as a sandbox does. */
export function checkDestination(
  { settings }: Context,
  destination: Destination,
  environment: Environment = 'sandbox',
): Destination {
  if (destination.kind === 'email' && !settings.smtpUrl) {
    throw new Refusal('invalid', 'This server sends no e-mail: TESLIM_SMTP_URL is not set.', ['kind']);
  }
  if (!('url' in destination)) return destination;
  return { ...destination, url: checkUrl(destination.url, { environment, allowNetworks: settings.allowNetworks }).url };
}

/** Enough to tell channels apart, and no secret: a webhook's whole path is one. */
export function showDestination(destination: Destination): string {
  if (destination.kind === 'telegram') return destination.chatId;
  return destination.kind === 'email' ? destination.address : `${new URL(destination.url).host}/${MASK}`;
}
