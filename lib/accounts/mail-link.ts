import { readBrandName } from '@/lib/base/branding';
import { sendMail } from '@/lib/base/mail/send-mail';
import type { Context } from '@/lib/context';
import type { Role } from '@/policy/access';
import en from '@/text/mail.en.json';
import tr from '@/text/mail.tr.json';
import { type Language, translatorsOf } from '@/text/translator';

/** A stranger asks for a link to be mailed. `address` is their IP address. */
export type LinkRequest = { email: string; language: Language; address: string; baseUrl: string };

type LinkMail = { to: string; language: Language; url: string } & (
  { kind: 'reset' | 'signUp' | 'hasAccount' } | { kind: 'invitation'; inviter?: string; place?: string; role: Role }
);

const TRANSLATORS = translatorsOf({ en, tr });

/** Whether it was sent. The link works all the same, so a failure is only logged. */
export async function mailLink(ctx: Context, { to, language, kind, ...facts }: LinkMail): Promise<boolean> {
  if (!ctx.settings.smtpUrl) return false;
  const t = TRANSLATORS[language];
  try {
    const brand = await readBrandName(ctx);
    const values = { brand, place: brand, inviter: brand, ...facts };
    await sendMail(ctx, { to, subject: t(`${kind}.subject`, values), text: t(`${kind}.text`, values) });
    return true;
  } catch (error) {
    ctx.log.warn({ reason: error instanceof Error ? error.message : String(error) }, 'A link could not be mailed');
    return false;
  }
}
