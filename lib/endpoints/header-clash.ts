import { Refusal } from '@/lib/base/errors';
import type { EndpointSecrets } from '@/lib/engine/send/endpoint-secrets';
import { basicAuthOf } from '@/lib/engine/send/sender';

const hasCredentials = ({ url }: EndpointSecrets): boolean => basicAuthOf(new URL(url)) !== null;
const signatureHeader = ({ extraSignature }: EndpointSecrets): string | undefined =>
  extraSignature?.header.toLowerCase();

function customHeader({ headers }: EndpointSecrets, name: string | undefined): string | undefined {
  return Object.keys(headers).find((spelt) => spelt.toLowerCase() === name);
}

/**
 * Refuses two settings that would each fill the same header, at the one that is new.
 * A pair that was there `before` passes, so that an endpoint which was stored with one can still be edited.
 */
export function refuseHeaderClash(after: EndpointSecrets, before?: EndpointSecrets): void {
  const signature = signatureHeader(after);
  const isNew = {
    credentials: !before || !hasCredentials(before),
    signature: !before || signatureHeader(before) !== signature,
    custom: (name: string) => !before || !customHeader(before, name.toLowerCase()),
  };

  const beside = customHeader(after, signature);
  if (beside && (isNew.custom(beside) || isNew.signature)) {
    const path = isNew.custom(beside) ? ['headers', beside] : ['extraSignature', 'header'];
    throw new Refusal('header-and-signature', { name: beside }).at(...path);
  }
  if (after.oauth && (hasCredentials(after) || customHeader(after, 'authorization') || signature === 'authorization'))
    throw new Refusal('oauth-and-authorization');
  if (!hasCredentials(after)) return;
  const name = customHeader(after, 'authorization');
  if (name && (isNew.custom(name) || isNew.credentials))
    throw new Refusal('credentials-and-header', { name }).at(...(isNew.custom(name) ? ['headers', name] : ['url']));
  if (signature === 'authorization' && (isNew.signature || isNew.credentials))
    throw new Refusal('credentials-and-signature').at(...(isNew.signature ? ['extraSignature', 'header'] : ['url']));
}
