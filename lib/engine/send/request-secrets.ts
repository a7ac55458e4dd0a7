import { unescape } from 'node:querystring';
import { addressOf } from './address';
import { withParts } from './echoes';
import type { EndpointSecrets } from './endpoint-secrets';
import { secretsInTemplate } from './extra-signature';

/** The parts of a media type or of a user agent are words that any response may hold. */
export function secretsInHeader([name, value]: [string, string]): string[] {
  return /^(content-type|user-agent|accept)$/i.test(name) ? [value] : withParts(value);
}

/** What an endpoint's requests carry in their headers that no stored response may quote. */
export function secretsInRequests({ url: href, headers, extraSignature }: EndpointSecrets): string[] {
  const { url, basicAuth } = addressOf(href);
  return [
    ...Object.entries(headers).flatMap(secretsInHeader),
    ...(basicAuth ? [...withParts(basicAuth), unescape(url.password || url.username)] : []),
    ...(extraSignature ? secretsInTemplate(extraSignature).flatMap(withParts) : []),
  ];
}
