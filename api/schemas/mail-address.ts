import { domainToASCII } from 'node:url';
import { z } from 'zod';
import { says } from '@/text/issues';
import { tidied } from './common';

/** People paste `Ayşe <ayse@örnek.com.tr>,` from a mail program, or a `mailto:` link, with invisible marks around it. */
function bareAddress(text: string): string {
  const typed = text.replace(/\p{Cf}/gu, '').trim();
  const address = /^[^<>@]*<([^<>]*)>[,;]?$/.exec(typed)?.[1]?.trim() ?? typed.replace(/[,;]$/, '');
  const [, mailbox, domain] = /^(?:mailto:)?([^@]+)@([\p{L}\p{M}\d.-]+)$/iu.exec(address) ?? [];
  return mailbox && domain ? `${mailbox}@${domainToASCII(domain)}` : address;
}

export const mailAddress = tidied(
  bareAddress,
  z.string().max(254, { abort: true }).regex(z.regexes.html5Email, says('not-one-address')),
);
