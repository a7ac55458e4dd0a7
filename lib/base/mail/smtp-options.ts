import { type ConnectionUrlOptions, parseConnectionUrl } from 'nodemailer/lib/shared';
import { CommandError } from '@/lib/base/errors';
import { isLoopback } from '@/policy/address';

// nodemailer takes any of its options from the query, and several of them undo TLS or send the mail elsewhere.
const HARMLESS = [
  /^(name|authMethod|secure|tls\.(ca|servername)|pool|maxConnections|maxMessages)=/,
  /^(connection|greeting|socket|dns)Timeout=\d+$/,
  /^(requireTLS=true|ignoreTLS=false|tls\.rejectUnauthorized=true|tls\.minVersion=TLSv1\.[23])$/,
];
const ON_LOOPBACK = /^(ignoreTLS|requireTLS|tls\.(rejectUnauthorized|minVersion))=/;

/** False too where a password has ended the credentials early, so that the user would be taken for the host. */
export function isSmtpUrl(text: string): boolean {
  return /^smtps?:\/\/[^/?#]+\/?(\?[^#@]*)?$/i.test(text) && Boolean(URL.parse(text)?.hostname);
}

/** How to reach the mail server of `TESLIM_SMTP_URL`. Mail carries reset links, so off this machine it needs verified TLS. */
export function smtpOptionsOf(url: string): ConnectionUrlOptions {
  // Each mail has a transport of its own, which a pool would only wrap.
  const options = { ...parseConnectionUrl(url), pool: false };
  const local = isLoopback(options.host ?? '');
  for (const [name, value] of new URL(url).searchParams) {
    const option = `${name}=${value}`;
    if (HARMLESS.some((pattern) => pattern.test(option)) || (local && ON_LOOPBACK.test(option))) continue;
    throw new CommandError(
      'invalid',
      `TESLIM_SMTP_URL cannot have the option "${name}". Mail goes over verified TLS, except to loopback. ` +
        'To trust a private authority, set NODE_EXTRA_CA_CERTS.',
    );
  }
  // A relay on the same machine usually has a self-signed certificate.
  return local ? { ...options, tls: { rejectUnauthorized: false, ...options.tls } } : { ...options, requireTLS: true };
}
