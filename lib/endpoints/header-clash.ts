import { Refusal } from '@/lib/base/errors';
import type { EndpointSecrets } from '@/lib/engine/send/endpoint-secrets';
import { templatesOf } from '@/lib/engine/send/extra-signature';
import { addressOf } from '@/lib/engine/send/address';

const hasCredentials = ({ url }: EndpointSecrets): boolean => addressOf(url).basicAuth !== null;

/** Where the extra signature fills the header of this lower-case name, if it does. */
function signatureField({ extraSignature }: EndpointSecrets, name: string): string[] | null {
  const spelt = extraSignature && templatesOf(extraSignature).find(([each]) => each.toLowerCase() === name)?.[0];
  if (!spelt) return null;
  return spelt === extraSignature.header ? ['extraSignature', 'header'] : ['extraSignature', 'headers', spelt];
}

function customHeader({ headers }: EndpointSecrets, name: string): string | undefined {
  return Object.keys(headers).find((spelt) => spelt.toLowerCase() === name);
}

/**
 * Refuses two settings that would each fill the same header, at the one that is new.
 * A pair that was there `before` passes, so that an endpoint which was stored with one can still be edited.
 */
export function refuseHeaderClash(after: EndpointSecrets, before?: EndpointSecrets): void {
  const isNew = {
    credentials: !before || !hasCredentials(before),
    signature: (name: string) => !before || !signatureField(before, name.toLowerCase()),
    custom: (name: string) => !before || !customHeader(before, name.toLowerCase()),
  };

  for (const name of Object.keys(after.headers)) {
    const field = signatureField(after, name.toLowerCase());
    if (field && (isNew.custom(name) || isNew.signature(name)))
      throw new Refusal('header-and-signature', { name }).at(...(isNew.custom(name) ? ['headers', name] : field));
  }
  const signature = signatureField(after, 'authorization');
  if (after.oauth && (hasCredentials(after) || customHeader(after, 'authorization') || signature))
    throw new Refusal('oauth-and-authorization');
  if (!hasCredentials(after)) return;
  const name = customHeader(after, 'authorization');
  if (name && (isNew.custom(name) || isNew.credentials))
    throw new Refusal('credentials-and-header', { name }).at(...(isNew.custom(name) ? ['headers', name] : ['url']));
  if (signature && (isNew.signature('authorization') || isNew.credentials))
    throw new Refusal('credentials-and-signature').at(...(isNew.signature('authorization') ? signature : ['url']));
}
