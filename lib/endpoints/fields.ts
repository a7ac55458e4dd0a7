import type { BodyFormat } from '@/lib/base/db/generated/client';
import { Refusal } from '@/lib/base/errors';
import type { ExtraSignature } from '@/lib/engine/send/endpoint-secrets';
import { checkExtraSignature } from '@/lib/engine/send/extra-signature';
import type { SigningScheme } from '@/lib/engine/send/signing-secret';

/** The fields that are stored just as they are given. */
export type EndpointSettings = {
  uid?: string | null;
  description?: string;
  filterTypes?: string[];
  channels?: string[];
  payloadFilter?: string | null;
  metadata?: Record<string, string>;
  throttleRate?: number | null;
  policy?: string | null;
  format?: BodyFormat;
  ordered?: boolean;
  maxConcurrency?: number;
};

export type ExtraSignatureFields = Omit<ExtraSignature, 'secret'> & { secret?: string };

export type EndpointFields = EndpointSettings & {
  url: string;
  secret?: string;
  signing?: SigningScheme;
  extraSignature?: ExtraSignatureFields | null;
  forwardTrace?: boolean;
  disabled?: boolean;
  paused?: boolean;
};

/** Its secret is never shown, so an edit that leaves it out keeps the one that is set. */
export function extraSignatureAfter(
  given: ExtraSignatureFields | null | undefined,
  current: ExtraSignature | null,
  prefix: string,
): ExtraSignature | null {
  if (!given) return given === null ? null : current;
  const secret = given.secret ?? current?.secret;
  if (secret === undefined) throw new Refusal('required').at('extraSignature', 'secret');
  return checkExtraSignature({ ...given, secret }, prefix);
}
