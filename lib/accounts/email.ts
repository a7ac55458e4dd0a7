import { z } from 'zod';
import { Refusal } from '@/lib/base/errors';

const MAX_LENGTH = 254;

/** The form in which addresses are stored and compared. */
export function normalEmail(text: string): string {
  return text.trim().toLowerCase();
}

/** Accepts what a browser's e-mail field does, which includes `operator@localhost`. */
export function checkEmail(text: string): string {
  const email = normalEmail(text);
  if (email.length <= MAX_LENGTH && z.regexes.html5Email.test(email)) return email;
  throw new Refusal('not-email').at('email');
}
