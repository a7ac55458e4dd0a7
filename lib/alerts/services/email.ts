import { sendMail } from '@/lib/mail/send-mail';
import { shorten } from '@/policy/shorten';
import type { Service } from './service';

type SmtpError = Error & { command?: string; response?: string; responseCode?: number };

export const email: Service<{ kind: 'email'; address: string }> = {
  maxLength: 20_000,
  async send(ctx, { address }, { subject, body }) {
    try {
      await sendMail(ctx, { to: address, subject, text: body });
      return { result: 'sent' };
    } catch (thrown) {
      const { command, response = '', responseCode = 0 } = thrown as SmtpError;
      const error = `SMTP ${shorten(response, 200)}`;
      if (command === 'RCPT TO') return { result: responseCode >= 500 ? 'refused' : 'failed', error };
      if (command === 'DATA') return { result: responseCode >= 500 ? 'rejected' : 'failed', error };
      // The rest is about the operator's mail server: theirs to mend, and not a developer's to read.
      ctx.log.warn({ err: thrown }, 'The mail server did not take an alert');
      return { result: 'failed', error: 'The mail server could not be used. The server’s log says why.' };
    }
  },
};
