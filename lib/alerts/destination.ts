import { normalEmail } from '@/lib/accounts/email';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { checkUrl, MASK } from '@/lib/engine/send/check-url';
import { mailsOnlyMembers } from '@/policy/access';
import type { Owner } from './find-channel';

export type TelegramChat = { kind: 'telegram'; botToken: string; chatId: string; threadId?: number | null };

/** Where a channel's texts go: what its `sealed` column holds. */
export type Destination =
  TelegramChat | { kind: 'slack' | 'discord'; url: string } | { kind: 'email'; address: string };

async function requireMember({ db, settings }: Context, owner: Owner, address: string): Promise<void> {
  if (!owner || !mailsOnlyMembers(settings, owner.caller, owner.app)) return;
  if ((await db.prisma.member.count({ where: { appId: owner.app.id, user: { email: normalEmail(address) } } })) > 0)
    return;
  throw new Refusal('mail-members-only').at('address');
}

export async function checkDestination(ctx: Context, owner: Owner, destination: Destination): Promise<Destination> {
  const { smtpUrl, allowNetworks } = ctx.settings;
  if (destination.kind === 'email') {
    if (!smtpUrl) throw new Refusal('no-mail').at('kind');
    await requireMember(ctx, owner, destination.address);
  }
  if (!('url' in destination)) return destination;
  // An operator's channel may use http, as a sandbox does.
  const environment = owner?.app.environment ?? 'sandbox';
  return { ...destination, url: checkUrl(destination.url, { environment, allowNetworks }).url };
}

/** Enough to tell channels apart, and no secret: a webhook's whole path is one. */
export function showDestination(destination: Destination): string {
  if (destination.kind === 'telegram') return destination.chatId;
  return destination.kind === 'email' ? destination.address : `${new URL(destination.url).host}/${MASK}`;
}
