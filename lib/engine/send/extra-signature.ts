import { createHmac } from 'node:crypto';
import { Refusal } from '@/lib/base/errors';
import { checkHeader } from './check-headers';
import type { ExtraSignature } from './endpoint-secrets';

const PLACEHOLDER = /\{(\w+)\}/g;

// In one pass, so that a body which itself says `{timestamp}` stays as it is.
function fill(template: string, values: Record<string, string>): string {
  return template.replace(PLACEHOLDER, (whole, name: string) => values[name] ?? whole);
}

function checkTemplate(template: string, required: string, path: Refusal['path']): void {
  const known = [required, 'timestamp', 'id'];
  const used = [...template.matchAll(PLACEHOLDER)].map(([, name = '']) => name);
  const unknown = used.find((name) => !known.includes(name));
  if (unknown)
    throw new Refusal('unknown-placeholder', {
      name: `{${unknown}}`,
      known: known.map((each) => `{${each}}`).join(', '),
    }).at(...path);
  if (used.filter((name) => name === required).length !== 1) {
    throw new Refusal('placeholder-needed', { name: `{${required}}` }).at(...path);
  }
}

export function checkExtraSignature(extra: ExtraSignature, path: Refusal['path'] = ['extraSignature']): ExtraSignature {
  const header = extra.header.trim();
  checkHeader(header, '', [...path, 'header']);
  checkHeader(header, extra.value, [...path, 'value']);
  checkTemplate(extra.signed, 'body', [...path, 'signed']);
  checkTemplate(extra.value, 'signature', [...path, 'value']);
  if (extra.secret === '') throw new Refusal('secret-empty').at(...path, 'secret');
  return { ...extra, header };
}

/** The text of the header's template that may be a secret: all but punctuation, and labels such as `t=` or `v1,`. */
export function secretsInTemplate({ value }: ExtraSignature): string[] {
  return value
    .split(/(?:(?<![^\s,;}])(?:[a-z]\w{0,9}=|v\d,))?\{\w+\}/i)
    .map((text) => text.replace(/^[\s,;:.]+|[\s,;:.]+$/g, ''))
    .filter(Boolean);
}

/** The header's value. The key is the secret's own text, as GitHub, Shopify and Stripe use theirs. */
export function extraSignatureOf(extra: ExtraSignature, id: string, timestamp: string, body: string): string {
  const signed = fill(extra.signed, { id, timestamp, body });
  const signature = createHmac('sha256', extra.secret).update(signed).digest(extra.encoding);
  return fill(extra.value, { id, timestamp, signature });
}
