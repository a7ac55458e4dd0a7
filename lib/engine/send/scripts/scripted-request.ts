import { buildRequest, type Message, type SignedRequest, type Target } from '@/lib/engine/send/build-request';
import { isSensitiveHeader } from '@/lib/engine/send/check-headers';
import { MASK, maskCredentials } from '@/lib/engine/send/check-url';
import { echoesOf } from '@/lib/engine/send/echoes';
import type { EndpointSecrets } from '@/lib/engine/send/endpoint-secrets';
import { secretsInTemplate } from '@/lib/engine/send/extra-signature';
import { secretsInHeader } from '@/lib/engine/send/request-secrets';
import type { Instant } from '@/policy/time';
import { echoesOfVariables, type Scripted, withoutCredentials } from './run-script';

type Headers = Record<string, string>;

/** What the requests of one endpoint's script share. */
type Constants = { origin: string; abroad: EndpointSecrets; echoes: string[] };

const constantsBySecrets = new WeakMap<EndpointSecrets, Constants>();

function constantsOf(secrets: EndpointSecrets): Constants {
  const known = constantsBySecrets.get(secrets);
  if (known) return known;
  const { url, secret, retiring, extraSignature: extra, transformation } = secrets;
  // Only what is named here goes to another origin, so a new kind of credential stays at home.
  const abroad = {
    url: withoutCredentials(url),
    secret,
    retiring,
    headers: {},
    extraSignature: extra && secretsInTemplate(extra).length === 0 ? extra : null,
  };
  const constants = {
    origin: new URL(url).origin,
    abroad,
    echoes: transformation ? echoesOfVariables(transformation) : [],
  };
  constantsBySecrets.set(secrets, constants);
  return constants;
}

const lowerCased = (headers: Headers): Headers =>
  Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));

/** `secrets` are those of the endpoint's that may go with it. */
export type ScriptedRequest = { request: SignedRequest; secrets: EndpointSecrets; abroad: boolean };

/**
 * Signs and addresses what a script made. The request's `shownUrl` and `shownHeaders` still hold nothing of the
 * script's, since read-only access sees those.
 */
export function buildScripted(
  target: Target,
  message: Message,
  scripted: Scripted,
  now: Instant,
  prefix: string,
): ScriptedRequest {
  const constants = constantsOf(target.secrets);
  const url = scripted.url === null ? null : new URL(scripted.url);
  const abroad = url !== null && url.origin !== constants.origin;
  let secrets = abroad ? constants.abroad : target.secrets;
  const request = buildRequest(
    { ...target, secrets },
    { ...message, payload: scripted.payload ?? message.payload },
    now,
    prefix,
  );
  request.method = scripted.method;
  request.shownUrl = abroad ? maskCredentials(target.secrets.url) : request.shownUrl;

  const own = lowerCased(scripted.headers);
  if (url) {
    const { username, password } = new URL(secrets.url);
    if (url.username || url.password) request.shownHeaders.authorization = MASK;
    else Object.assign(url, { username, password });
    request.url = url.href;
  }
  for (const name of Object.keys(request.headers)) {
    if (Object.hasOwn(own, name.toLowerCase())) delete request.headers[name];
  }
  Object.assign(request.headers, scripted.headers);
  for (const name of Object.keys(own)) if (Object.hasOwn(request.shownHeaders, name)) request.shownHeaders[name] = MASK;
  if (own.authorization !== undefined) secrets = { ...secrets, oauth: undefined };

  const inHeaders = Object.entries(scripted.headers).filter(([name]) => isSensitiveHeader(name));
  request.echoes = [...request.echoes, ...constants.echoes, ...echoesOf(inHeaders.flatMap(secretsInHeader))];
  return { request, secrets, abroad };
}

/** A request's masked URL and headers, with what its script made laid over them. */
export function showScripted(
  { url, headers }: { url: string; headers: Headers },
  scripted: Scripted,
): { method: Scripted['method']; url: string; headers: Headers } {
  const shown = { method: scripted.method, url, headers: { ...headers, ...lowerCased(scripted.headers) } };
  if (scripted.url === null) return shown;
  const [own, made] = [new URL(url), new URL(maskCredentials(scripted.url))];
  if (made.origin === own.origin) made.username ||= own.username;
  return { ...shown, url: made.href };
}
