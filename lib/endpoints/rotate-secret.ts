import type { Scope } from '@/lib/access/scope';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { checkSecretOf, newSigningSecret, schemeOf, type SigningScheme } from '@/lib/engine/send/signing-secret';
import { DAY_MS } from '@/policy/time';
import { editEndpoint } from './edit-endpoint';

// Each one adds a signature to every request.
export const MAX_RETIRING_SECRETS = 10;

/** The earlier secrets sign too until the overlap ends, and none for longer. An `extraSignature` keeps its own. */
export async function rotateSecret(
  ctx: Context,
  scope: Scope,
  id: string,
  { key, signing, overlapMs = DAY_MS }: { key?: string | null; signing?: SigningScheme; overlapMs?: number },
): Promise<void> {
  const given = key == null ? null : checkSecretOf(signing, key, ['key']);
  await editEndpoint(ctx, scope, id, ({ secrets, now, save }) => {
    const secret = given ?? newSigningSecret(signing ?? schemeOf(secrets.secret));
    if (secret === secrets.secret) throw new Refusal('same-secret').at('key');
    const overlapUntil = now + overlapMs;
    const retiring = [{ secret: secrets.secret, until: overlapUntil }, ...secrets.retiring]
      .map((old) => ({ ...old, until: Math.min(old.until, overlapUntil) }))
      .filter((old) => old.until > now && old.secret !== secret);
    if (retiring.length > MAX_RETIRING_SECRETS) {
      throw new Refusal('limit-overlaps', { count: MAX_RETIRING_SECRETS }).at('gracePeriodSeconds');
    }
    const detail = { overlapUntil: new Date(overlapUntil).toISOString() };
    return save({ action: 'secret-rotated', detail, secrets: { secret, retiring } });
  });
}
