import type { Context } from '@/lib/context';
import { type Mail, sendMail } from '@/lib/mail/send-mail';
import type { Role } from '@/policy/access';

export const MAIL_LANGUAGES = ['en', 'tr'] as const;
export type MailLanguage = (typeof MAIL_LANGUAGES)[number];

/** A stranger asks for a link to be mailed. `address` is their IP address. */
export type LinkRequest = { email: string; language: MailLanguage; address: string; baseUrl: string };

type Text = Omit<Mail, 'to'>;
type Invitation = { inviter: string; place: string; role: Role; url: string };

const ROLE_NAMES: Record<MailLanguage, Record<Role, string>> = {
  en: { operator: 'an operator', developer: 'a developer', 'read-only': 'a read-only member' },
  tr: { operator: 'operatör', developer: 'geliştirici', 'read-only': 'salt okunur üye' },
};

export const INVITATION_MAIL: Record<MailLanguage, (facts: Invitation) => Text> = {
  en: ({ inviter, place, role, url }) => ({
    subject: `You are invited to ${place}`,
    text: `${inviter} invites you to ${place} as ${ROLE_NAMES.en[role]}.\n\n${url}\n\nThe link works once, within 7 days.\n`,
  }),
  tr: ({ inviter, place, role, url }) => ({
    subject: `${place} için davet edildiniz`,
    text: `${inviter} sizi ${place} için ${ROLE_NAMES.tr[role]} olarak davet ediyor.\n\n${url}\n\nBağlantı 7 gün içinde, bir kez kullanılabilir.\n`,
  }),
};

export const RESET_MAIL: Record<MailLanguage, (url: string) => Text> = {
  en: (url) => ({
    subject: 'Reset your Teslim password',
    text: `Choose a new password here:\n\n${url}\n\nThe link works once, within an hour. If you did not ask for it, ignore it: nothing has changed.\n`,
  }),
  tr: (url) => ({
    subject: 'Teslim parolanızı sıfırlayın',
    text: `Yeni parolanızı buradan belirleyin:\n\n${url}\n\nBağlantı bir saat içinde, bir kez kullanılabilir. Siz istemediyseniz yok sayın: hiçbir şey değişmedi.\n`,
  }),
};

export const SIGN_UP_MAIL: Record<MailLanguage, (url: string) => Text> = {
  en: (url) => ({
    subject: 'Create your Teslim account',
    text: `Choose a password for your account here:\n\n${url}\n\nThe link works once, within an hour. If you did not ask for it, ignore it: no account was made.\n`,
  }),
  tr: (url) => ({
    subject: 'Teslim hesabınızı oluşturun',
    text: `Hesabınızın parolasını buradan belirleyin:\n\n${url}\n\nBağlantı bir saat içinde, bir kez kullanılabilir. Siz istemediyseniz yok sayın: hesap açılmadı.\n`,
  }),
};

export const HAS_ACCOUNT_MAIL: Record<MailLanguage, (url: string) => Text> = {
  en: (url) => ({
    subject: 'You already have a Teslim account',
    text: `Someone asked to sign up with this address, which has an account. Sign in, or reset its password, here:\n\n${url}\n`,
  }),
  tr: (url) => ({
    subject: 'Zaten bir Teslim hesabınız var',
    text: `Bu adresle kaydolmak istendi, ancak adresin bir hesabı var. Buradan giriş yapın ya da parolanızı sıfırlayın:\n\n${url}\n`,
  }),
};

/** Whether it was sent. The link works all the same, so a failure is only logged. */
export async function mailLink(ctx: Context, mail: Mail): Promise<boolean> {
  if (!ctx.settings.smtpUrl) return false;
  try {
    await sendMail(ctx, mail);
    return true;
  } catch (error) {
    ctx.log.warn({ reason: error instanceof Error ? error.message : String(error) }, 'A link could not be mailed');
    return false;
  }
}
