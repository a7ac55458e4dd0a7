import { unescape } from 'node:querystring';
import type { Scope } from '@/lib/access/scope';
import { appIdOf, byShard, inShard } from '@/lib/base/db/shards';
import type { Context } from '@/lib/context';
import { MASK } from '@/lib/engine/send/check-url';
import type { EndpointSecrets } from '@/lib/engine/send/endpoint-secrets';
import { secretsInTemplate } from '@/lib/engine/send/extra-signature';
import { endpointOf, keyColumns } from '@/lib/engine/state/lock';
import { readRetention } from '@/lib/engine/state/read-retention';
import { echoTest } from '@/policy/echo';
import { MINUTE_MS } from '@/policy/time';
import type { Attempt, Delivery } from './read-rows';
import { responseText } from './response-text';

type Headers = Record<string, string>;

export type ShownResponse = { responseBody: string | null; responseHeaders: Headers | null };

/** A request may still leave with the old values a moment after an edit. */
const EDIT_LAG_MS = MINUTE_MS;

// Of an edit under release 0.1, only the history tells.
const READ_ENDPOINTS = `
  select e.id, e.sealed, coalesce(e.secrets_edited_at, (
    select h.at from teslim.history_entry h
    where h.app_id = e.app_id and h.endpoint_id = e.id and (h.action = 'headers-changed' or h.detail -> 'changes' ?| '{url,extraSignature}')
      and ${inShard('$1', 'h.app_id')}
    order by h.id desc limit 1
  )) as "editedAt"
  from unnest($1::text[], $2::text[]) as wanted(app_id, id), lateral (
    select * from teslim.endpoint where app_id = wanted.app_id and id = wanted.id and ${inShard('$1')} limit 1
  ) as e`;

function secretsSentBy({ url, headers, extraSignature }: EndpointSecrets): string[] {
  const { pathname, search, hash, username, password } = new URL(url);
  const parts = [pathname, search, hash, username, password].flatMap((part) => [part, unescape(part)]);
  const basic = username || password ? Buffer.from(unescape(`${username}:${password}`)).toString('base64') : '';
  return [...parts, basic, ...Object.values(headers), ...(extraSignature ? secretsInTemplate(extraSignature) : [])];
}

/** Which token an attempt carried is not kept, and a script may send anything, so any text may repeat a part of those. */
function echoTestOf(secrets: EndpointSecrets): (text: string) => boolean {
  return secrets.oauth || secrets.transformation?.enabled ? () => true : echoTest(secretsSentBy(secrets));
}

function responseOf(attempt: Attempt): ShownResponse {
  return { responseBody: responseText(attempt), responseHeaders: attempt.responseHeaders };
}

export type AtEndpoint = Pick<Delivery, 'appId' | 'endpointId'>;

/** Gives a response's body or one of its headers back, or the mask in its place. */
export type Mask = (text: string, attempt: Pick<Delivery, 'endpointId' | 'kind'> & Pick<Attempt, 'at'>) => string;

/**
 * A receiver may repeat what it was sent, as in "Cannot POST /hook/token", so read-only access gets a body or a header
 * only where it is known to repeat nothing of the URL or the custom headers. That is not known once those have been
 * edited, nor for a notice, which holds another endpoint's URL.
 */
export async function maskFor(ctx: Context, attempts: AtEndpoint[]): Promise<Mask> {
  const { sql } = ctx.db;
  const keys = new Map(attempts.map((attempt) => [attempt.endpointId, endpointOf(attempt)]));
  const rows = await byShard(ctx.db, [...keys.values()], appIdOf, (own) =>
    sql<{ id: string; sealed: string; editedAt: Date | null }>(READ_ENDPOINTS, keyColumns(own)),
  );
  // The history goes back no further, and an attempt of a long delivery may.
  const historyFrom = ctx.clock.now() - (await readRetention(sql));
  const endpoints = new Map(
    rows.map(({ id, sealed, editedAt }) => [
      id,
      {
        knownFrom: (editedAt?.getTime() ?? historyFrom) + EDIT_LAG_MS,
        echoes: echoTestOf(ctx.vault.open(sealed)),
      },
    ]),
  );

  return (text, { endpointId, kind, at }) => {
    const endpoint = endpoints.get(endpointId);
    const known = endpoint && kind !== 'notice' && at.getTime() >= endpoint.knownFrom;
    return known && !endpoint.echoes(text) ? text : MASK;
  };
}

/** Shows the responses to these attempts, as the caller may see them. */
export async function responsesFor(
  ctx: Context,
  scope: Scope,
  attempts: Attempt[],
): Promise<(attempt: Attempt, delivery: Pick<Delivery, 'kind'>) => ShownResponse> {
  if (!scope.readOnly) return responseOf;
  const mask = await maskFor(
    ctx,
    attempts.map(({ endpointId }) => ({ appId: scope.app.id, endpointId })),
  );
  return (attempt, { kind }) => {
    const { responseBody: body, responseHeaders: headers } = responseOf(attempt);
    const show = (text: string): string => mask(text, { ...attempt, kind });
    return {
      responseBody: body && show(body),
      responseHeaders: headers && Object.fromEntries(Object.entries(headers).map(([name, text]) => [name, show(text)])),
    };
  };
}
