import { createHmac } from 'node:crypto';
import { Refusal } from '@/lib/base/errors';
import { OWN_PREFIX } from '@/policy/own-headers';
import { checkHeader, checkHeaders } from './check-headers';
import type { ExtraSignature } from './endpoint-secrets';

const PLACEHOLDER = /\{(\w+)\}/g;

/** What every template may name. */
type Facts = { id: string; timestamp: string; type: string };

/** `plain` says that the value holds nothing that could be a secret. */
export type ExtraHeader = { name: string; value: string; plain: boolean };

// In one pass, so that a body which itself says `{timestamp}` stays as it is.
function fill(template: string, values: Record<string, string>): string {
  return template.replace(PLACEHOLDER, (whole, name: string) => values[name] ?? whole);
}

function checkTemplate(template: string, own: string, path: Refusal['path'], { required = true } = {}): void {
  const known = [own, 'timestamp', 'id', 'type'];
  const used = [...template.matchAll(PLACEHOLDER)].map(([, name = '']) => name);
  const unknown = used.find((name) => !known.includes(name));
  if (unknown)
    throw new Refusal('unknown-placeholder', {
      name: `{${unknown}}`,
      known: known.map((each) => `{${each}}`).join(', '),
    }).at(...path);
  if (required && used.filter((name) => name === own).length !== 1) {
    throw new Refusal('placeholder-needed', { name: `{${own}}` }).at(...path);
  }
}

/** Defaults are left out of what it returns, so that one design has one stored form. */
export function checkExtraSignature(
  { algorithm = 'sha256', headers: further = {}, ...extra }: ExtraSignature,
  prefix = OWN_PREFIX,
  path: Refusal['path'] = ['extraSignature'],
): ExtraSignature {
  const header = extra.header.trim();
  checkHeader(header, '', prefix, [...path, 'header']);
  checkHeader(header, extra.value, prefix, [...path, 'value']);
  checkTemplate(extra.signed, 'body', [...path, 'signed']);
  checkTemplate(extra.value, 'signature', [...path, 'value']);
  if (extra.secret === '') throw new Refusal('secret-empty').at(...path, 'secret');
  const headers = checkHeaders(further, prefix, [...path, 'headers']);
  for (const [name, template] of Object.entries(headers)) {
    const at = [...path, 'headers', name];
    if (name.toLowerCase() === header.toLowerCase()) throw new Refusal('header-twice', { name }).at(...at);
    checkTemplate(template, 'signature', at, { required: false });
  }
  return {
    ...extra,
    header,
    ...(algorithm !== 'sha256' && { algorithm }),
    ...(Object.keys(headers).length > 0 && { headers }),
  };
}

/** Every header that it fills, by name, with its template. */
export function templatesOf({ header, value, headers }: ExtraSignature): [name: string, template: string][] {
  return [[header, value], ...Object.entries(headers ?? {})];
}

function secretsIn(template: string): string[] {
  return template
    .split(/(?:(?<![^\s,;}])(?:[a-z]\w{0,9}=|v\d,))?\{\w+\}/i)
    .map((text) => text.replace(/^[\s,;:.]+|[\s,;:.]+$/g, ''))
    .filter(Boolean);
}

/** The text of its headers' templates that may be a secret: all but punctuation, and labels such as `t=` or `v1,`. */
export function secretsInTemplate(extra: ExtraSignature): string[] {
  return templatesOf(extra).flatMap(([, template]) => secretsIn(template));
}

/** Gives the headers for a request. The key is the secret's own text, as GitHub, Shopify and Stripe use theirs. */
export function extraSignerOf(extra: ExtraSignature): (facts: Facts, body: string) => ExtraHeader[] {
  const templates = templatesOf(extra).map(([name, template]) => ({
    name,
    template,
    plain: secretsIn(template).length === 0,
  }));
  return (facts, body) => {
    const signed = fill(extra.signed, { ...facts, body });
    const signature = createHmac(extra.algorithm ?? 'sha256', extra.secret)
      .update(signed)
      .digest(extra.encoding);
    const values = { ...facts, signature };
    return templates.map(({ name, template, plain }) => ({ name, value: fill(template, values), plain }));
  };
}
