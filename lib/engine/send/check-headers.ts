import { Refusal, refuserAt } from '@/lib/base/errors';
import { isOwnHeader, OWN_PREFIX } from '@/policy/own-headers';

export const MAX_HEADERS = 32;
// Common servers refuse a request whose headers pass 8 KiB in one line or 16 KiB in all.
const MAX_HEADER_LENGTH = 8000;
const MAX_TOTAL_LENGTH = 15_000;

const NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const VALUE = /^[\t\x20-\x7e\xa0-\xff]*$/;
const RESERVED =
  /^(host|connection|keep-alive|upgrade|expect|te|trailer|transfer-encoding|content-(length|encoding)|proxy-connection|__proto__|(webhook|svix)-(id|timestamp|signature))$/i;
const SENSITIVE = /auth|token|secret|passw|key|cookie|credential|session|signature|jwt/i;

/** Whether a custom header's value is kept from every reader. */
export function isSensitiveHeader(name: string): boolean {
  return SENSITIVE.test(name);
}

/** Refuses a header that cannot be sent, or that is Teslim's own to set. The value is never quoted. */
export function checkHeader(name: string, value: string, prefix: string, path: Refusal['path']): void {
  const refuse = refuserAt(path);
  if (name.length + value.length > MAX_HEADER_LENGTH) refuse('header-too-long', { most: MAX_HEADER_LENGTH });
  if (!NAME.test(name)) refuse('not-header-name', { name });
  if (RESERVED.test(name) || isOwnHeader(name, prefix)) refuse('header-reserved', { name });
  if (!VALUE.test(value)) refuse('bad-header-value', { name });
}

/** An endpoint's whole set of custom headers, trimmed. */
export function checkHeaders(
  headers: Record<string, string>,
  prefix = OWN_PREFIX,
  path: Refusal['path'] = ['headers'],
): Record<string, string> {
  const entries = Object.entries(headers).map(([name, value]) => [name.trim(), value.trim()] as const);
  if (entries.length > MAX_HEADERS) {
    throw new Refusal('limit-headers', { count: MAX_HEADERS }).at(...path);
  }
  const seen = new Set<string>();
  for (const [name, value] of entries) {
    checkHeader(name, value, prefix, [...path, name]);
    if (seen.has(name.toLowerCase())) throw new Refusal('header-twice', { name }).at(...path, name);
    seen.add(name.toLowerCase());
  }
  if (entries.flat().join('').length > MAX_TOTAL_LENGTH) {
    throw new Refusal('headers-too-long', { most: MAX_TOTAL_LENGTH }).at(...path);
  }
  return Object.fromEntries(entries);
}
