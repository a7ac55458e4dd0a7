import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { Scope } from '@/lib/access/scope';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { checkUrl, MASK } from '@/lib/engine/send/check-url';
import type { OAuthClient } from '@/lib/engine/send/credentials';
import { type Edit, editEndpoint } from './edit-endpoint';

export type OAuthFields = Omit<OAuthClient, 'id' | 'clientSecret'> & { clientSecret?: string };

const FIELDS = ['tokenUrl', 'clientId', 'clientSecret', 'scopes', 'audience', 'clientAuth'] as const;

function clientAfter({ settings }: Context, { app, secrets: { oauth } }: Edit, fields: OAuthFields): OAuthClient {
  const rules = { environment: app.environment, allowNetworks: settings.allowNetworks };
  const { url: tokenUrl, shownUrl } = checkUrl(fields.tokenUrl, rules, ['tokenUrl']);
  if (tokenUrl !== shownUrl) throw new Refusal('token-url-credentials').at('tokenUrl');
  // Otherwise whoever may edit could have the secret sent to a server of their own, and read it there.
  const clientSecret = fields.clientSecret ?? (oauth?.tokenUrl === tokenUrl ? oauth.clientSecret : undefined);
  if (!clientSecret) throw new Refusal(oauth ? 'client-secret-again' : 'required').at('clientSecret');
  return { ...fields, id: randomUUID(), tokenUrl, clientSecret };
}

function shownIn(client: OAuthClient | undefined, field: (typeof FIELDS)[number]): string | null {
  if (!client) return null;
  if (field === 'scopes') return client.scopes.join(' ') || null;
  return field === 'clientSecret' ? MASK : client[field];
}

/** Null removes the client. */
export function changeOAuth(
  ctx: Context,
  scope: Scope,
  id: string,
  fields: OAuthFields | null,
): Promise<OAuthClient | undefined> {
  return editEndpoint(ctx, scope, id, async (edit) => {
    const [before, oauth] = [edit.secrets.oauth, fields ? clientAfter(ctx, edit, fields) : undefined];
    const changed = FIELDS.filter((field) => !isDeepStrictEqual(before?.[field], oauth?.[field]));
    if (changed.length === 0) {
      return before;
    }
    const changes = changed
      .map((field) => [field, { from: shownIn(before, field), to: shownIn(oauth, field) }] as const)
      .filter(([, { from, to }]) => from ?? to);
    await edit.save({ action: 'edited', detail: { changes: Object.fromEntries(changes) }, secrets: { oauth } });
    return oauth;
  });
}
