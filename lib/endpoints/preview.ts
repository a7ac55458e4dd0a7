import { noteUnchanged } from '@/lib/audit/trail';
import type { Endpoint } from '@/lib/base/db/generated/client';
import type { Context } from '@/lib/context';
import { newCallDelivery } from '@/lib/engine/record/entry';
import type { Sendable } from '@/lib/engine/send/body';
import { MASK } from '@/lib/engine/send/check-url';
import type { EndpointSecrets } from '@/lib/engine/send/endpoint-secrets';
import { runScript, type Scripted, type ScriptVerdict, UNCHANGED } from '@/lib/engine/send/scripts/run-script';
import { buildScripted, showScripted } from '@/lib/engine/send/scripts/scripted-request';
import { type FilterPart, filteredBy } from '@/policy/filter';
import { FilteredPayload } from '@/policy/payload-filter/match';
import { describeFault, SCRIPT_MESSAGE_LENGTH, type ScriptFault } from '@/policy/script';
import { shorten } from '@/policy/shorten';
import { checkPayloadFilter } from './check-payload-filter';
import { type TransformationChanges, variablesAfter } from './transformation';

/** A stored message, or one that is made up, which has no id and no channels. */
export type Sample = Pick<Sendable, 'eventType' | 'payload'> & Partial<Sendable> & { channels?: string[] };

/** What stands in for the endpoint's own settings. Null is none. */
export type Unsaved = Pick<TransformationChanges, 'code' | 'variables'> & { payloadFilter?: string | null };

export type Preview = {
  matches: boolean;
  filteredBy: FilterPart | null;
  request: { method: Scripted['method']; url: string; headers: Record<string, string>; body: string } | null;
  cancelled: boolean;
  error: string | null;
  scriptFault: ScriptFault | null;
};

/** What an endpoint would make of a message. The request is built whether or not it matches, as Send now would. */
export async function preview(ctx: Context, endpoint: Endpoint, sample: Sample, unsaved: Unsaved): Promise<Preview> {
  const { eventType, payload, kind = 'message' } = sample;
  const payloadFilter =
    unsaved.payloadFilter === undefined ? endpoint.payloadFilter : checkPayloadFilter(unsaved.payloadFilter);
  const filter = { ...endpoint, payloadFilter, channels: sample.channels ? endpoint.channels : [] };
  const filtered =
    kind === 'message'
      ? filteredBy(filter, { eventType, channels: sample.channels ?? [] }, new FilteredPayload(payload))
      : null;

  const secrets = ctx.vault.open<EndpointSecrets>(endpoint.sealed);
  const saved = secrets.transformation;
  const code = unsaved.code === undefined ? saved?.enabled && saved.code : unsaved.code;
  const variables = variablesAfter(unsaved.variables, saved?.variables ?? {});
  const script = code && code.trim() && { appId: endpoint.appId, id: null, code, variables };
  // A script can put a variable in its result, so to run one with a stored variable is to read a secret.
  const isStored = (name: string): boolean => unsaved.variables === undefined || unsaved.variables?.[name] === MASK;
  if (!script || !Object.keys(variables).some(isStored)) noteUnchanged(ctx);
  const verdict: ScriptVerdict = script
    ? await runScript(ctx, script, { url: secrets.url, eventType, payload })
    : UNCHANGED;

  const unsent = {
    matches: !filtered,
    filteredBy: filtered,
    request: null,
    cancelled: false,
    error: null,
    scriptFault: null,
  };
  if ('cancel' in verdict) return { ...unsent, cancelled: true };
  if ('fault' in verdict) {
    const scriptFault = { ...verdict, message: shorten(verdict.message, SCRIPT_MESSAGE_LENGTH) };
    return { ...unsent, error: describeFault(verdict), scriptFault };
  }

  const now = ctx.clock.now();
  const { id: deliveryId, messageId, createdAt } = newCallDelivery('test', eventType, now);
  const message = { messageId, createdAt, ...sample, kind, deliveryId, attempt: 1 };
  const { request, secrets: taken } = buildScripted(
    { format: endpoint.format, secrets },
    message,
    verdict,
    now,
    ctx.settings.headerPrefix,
  );
  const headers = { ...request.shownHeaders, ...(taken.oauth && { authorization: MASK }) };
  const shown = showScripted({ url: request.shownUrl, headers }, verdict);
  return { ...unsent, request: { ...shown, body: request.body.toString() } };
}
