import type { ConnectionUrlOptions } from 'nodemailer/lib/shared';
import { parseConnectionUrl } from 'nodemailer/lib/shared';
import { CommandError } from '@/lib/errors';
import { isLoopback } from '@/policy/address';

// nodemailer takes any of its options from the query, and several of them undo TLS or send the mail elsewhere.
const HARMLESS = /^(name|authMethod|requireTLS=true|tls\.(ca|servername))(=|$)/;
// A relay on the same machine often has a self-signed certificate.
const ON_LOOPBACK = /^(ignoreTLS|requireTLS|tls\.rejectUnauthorized)=/;

/** How to reach the mail server of `TESLIM_SMTP_URL`. Mail carries reset links, so off this machine it needs verified TLS. */
export function smtpOptionsOf(url: string): ConnectionUrlOptions {
  const options = parseConnectionUrl(url);
  const local = isLoopback(options.host ?? '');
  for (const [name, value] of new URL(url).searchParams) {
    const option = `${name}=${value}`;
    if (HARMLESS.test(option) || (local && ON_LOOPBACK.test(option))) continue;
    throw new CommandError(
      'invalid',
      `TESLIM_SMTP_URL cannot have the option "${name}". Mail goes over verified TLS, except to loopback. ` +
        'To trust a private authority, set NODE_EXTRA_CA_CERTS.',
    );
  }
  return local ? options : { ...options, requireTLS: true };
}
