import { sendMail } from '@/lib/base/mail/send-mail';
import { shorten } from '@/policy/shorten';
import type { Service } from './service';

type SmtpError = Error & { command?: string; response?: string };

const ENHANCED_CODE = /^5\d\d[ -]#?([245]\.\d{1,3}\.\d{1,3})\b/;
// RFC 3463: no such mailbox, a bad address, moved, a domain that takes no mail, or disabled.
const GONE_CODES = ['5.1.1', '5.1.3', '5.1.6', '5.1.10', '5.2.1'];
// For a server that gives no such code. "Mailbox unavailable" is RFC 5321's text for any 550, and proves nothing.
const MAILBOX_IS_GONE = /user unknown|unknown (user|recipient)|no such (user|mailbox|recipient)|mailbox not found/i;
// Servers put off their verdict on the sender, and on relaying, until they have heard the recipient.
const OTHER_CAUSE = /\bsender\b|relay(ing)? (access )?(denied|not)|to relay|policy|quota|authenticat|block/i;
// Too large, or content that it cannot take.
const TEXT_IS_INVALID = /^5\d\d[ -]#?5\.(2\.3|3\.4|6\.\d+)\b/;

function isGone(response: string, address: string): boolean {
  const code = ENHANCED_CODE.exec(response)?.[1];
  if (code) return GONE_CODES.includes(code);
  const words = response.replaceAll(address, '');
  return words.startsWith('5') && MAILBOX_IS_GONE.test(words) && !OTHER_CAUSE.test(words);
}

export const email: Service<{ kind: 'email'; address: string }> = {
  maxLength: 20_000,
  async send(ctx, { address }, { subject, body }) {
    try {
      await sendMail(ctx, { to: address, subject, text: body });
      return { result: 'sent' };
    } catch (thrown) {
      const { command, response = '' } = thrown as SmtpError;
      const error = `SMTP ${shorten(response, 200)}`;
      if (command === 'RCPT TO') return { result: isGone(response, address) ? 'refused' : 'failed', error };
      if (command === 'DATA') return { result: TEXT_IS_INVALID.test(response) ? 'rejected' : 'failed', error };
      // The rest is about the operator's mail server: theirs to mend, and not a developer's to read.
      ctx.log.warn({ err: thrown }, 'The mail server did not take an alert');
      return {
        result: 'failed',
        error: 'The mail server could not be used. The server’s log says why.',
        cause: 'mail-server',
      };
    }
  },
};
