import { createTransport } from 'nodemailer';
import type { Context } from '@/lib/context';
import { Refusal } from '@/lib/errors';
import { SECOND_MS } from '@/policy/time';

export type Mail = { to: string; subject: string; text: string };

// nodemailer's own limits are minutes long, and someone may be waiting for the answer.
const TIMEOUT_MS = 10 * SECOND_MS;

/** Sends plain text. Throws nodemailer's error, which has `responseCode` where the server refused. */
export async function sendMail({ settings }: Context, { to, subject, text }: Mail): Promise<void> {
  if (!settings.smtpUrl) throw new Refusal('invalid', 'This server sends no e-mail: TESLIM_SMTP_URL is not set.');
  const transport = createTransport({
    url: settings.smtpUrl,
    connectionTimeout: TIMEOUT_MS,
    greetingTimeout: TIMEOUT_MS,
    socketTimeout: TIMEOUT_MS,
  });
  try {
    // As an object, the address is never split into several.
    await transport.sendMail({ from: settings.mailFrom, to: { name: '', address: to }, subject, text });
  } finally {
    transport.close();
  }
}
