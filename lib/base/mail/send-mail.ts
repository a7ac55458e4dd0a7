import { createTransport } from 'nodemailer';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { MINUTE_MS, SECOND_MS } from '@/policy/time';
import { smtpOptionsOf } from './smtp-options';

export type Mail = { to: string; subject: string; text: string };

// Until the server has greeted, giving up costs nothing, and someone may be waiting for the answer.
const CONNECT_MS = 10 * SECOND_MS;
const GREETING_MS = 30 * SECOND_MS;
/** For the whole mail. A server may scan the body before it answers, and giving up then has the mail sent twice. */
export const MAIL_DEADLINE_MS = 2 * MINUTE_MS;

/** Sends plain text. Throws nodemailer's error, which has `responseCode` where the server refused. */
export async function sendMail({ settings, clock }: Context, { to, subject, text }: Mail): Promise<void> {
  if (!settings.smtpUrl) throw new Refusal('no-mail');
  const transport = createTransport({
    connectionTimeout: CONNECT_MS,
    greetingTimeout: GREETING_MS,
    ...smtpOptionsOf(settings.smtpUrl),
  });
  const deadline = new AbortController();
  const cancelDeadline = clock.after(MAIL_DEADLINE_MS, () =>
    deadline.abort(new Error('The mail server took too long.')),
  );
  try {
    // As an object, the address is never split into several.
    const recipient = { name: '', address: to };
    await transport.sendMail({ from: settings.mailFrom, to: recipient, subject, text, signal: deadline.signal });
  } finally {
    cancelDeadline();
    transport.close();
  }
}
