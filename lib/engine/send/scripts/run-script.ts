import { z } from 'zod';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { checkPayload } from '@/lib/engine/publish/extract-payload';
import { MAX_PAYLOAD_BYTES } from '@/lib/engine/publish/limits';
import { checkHeaders } from '@/lib/engine/send/check-headers';
import { checkUrl, MASK } from '@/lib/engine/send/check-url';
import { echoesOf, maskEchoes, withParts } from '@/lib/engine/send/echoes';
import { SCRIPT_MESSAGE_LENGTH, type ScriptFault } from '@/policy/script';
import type { Instant } from '@/policy/time';
import type { ScriptOutput } from './protocol';
import { callScript, type Patience, type Script } from './queue';

/** An endpoint's script. It is sealed with the endpoint's secrets, which is all that those who send have read. */
export type Transformation = Script & { enabled: boolean; variables: Record<string, string>; updatedAt: Instant };

/** What a script made. A `url` or a `payload` that it left alone is null. */
export type Scripted = {
  method: 'POST' | 'PUT';
  url: string | null;
  headers: Record<string, string>;
  payload: string | null;
};

export const UNCHANGED: Scripted = { method: 'POST', url: null, headers: {}, payload: null };

export type ScriptVerdict = Scripted | ScriptFault | { cancel: true };

const headerValue = z.union([z.string(), z.number(), z.boolean()], 'must be a text').transform(String);

const head = z.object({
  returned: z.string().optional(),
  tooLarge: z.boolean().optional(),
  cancel: z.boolean('must be true or false').nullish(),
  method: z
    .string('must be POST or PUT')
    .toUpperCase()
    .pipe(z.enum(['POST', 'PUT'], 'must be POST or PUT'))
    .nullish(),
  url: z.string('must be a text').nullish(),
  headers: z.record(z.string(), headerValue.nullable(), 'must be an object').nullish(),
});

const nonsense = (message: string): ScriptFault => ({ fault: 'result', message, line: null });

export function withoutCredentials(href: string): string {
  return Object.assign(new URL(href), { username: '', password: '' }).href;
}

async function checkedUrl(ctx: Context, appId: string, endpointUrl: string, url: string): Promise<string> {
  // An application with an `http` endpoint is a sandbox, so only a script that itself leaves `https` costs a query.
  const leavesHttps = endpointUrl.startsWith('https:') && !url.startsWith('https:');
  const app = leavesHttps && (await ctx.db.prisma.application.findUnique({ where: { id: appId } }));
  const environment = app === false ? 'sandbox' : (app?.environment ?? 'production');
  return checkUrl(url, { environment, allowNetworks: ctx.settings.allowNetworks }).url;
}

function parseHead(text: string): z.ZodSafeParseResult<z.output<typeof head>> | null {
  try {
    return head.safeParse(JSON.parse(text));
  } catch {
    return null;
  }
}

async function judge(ctx: Context, appId: string, givenUrl: string, output: ScriptOutput): Promise<ScriptVerdict> {
  const parsed = parseHead(output.head);
  if (!parsed) return nonsense('it is not JSON');
  const [issue] = parsed.error?.issues ?? [];
  if (!parsed.success) return nonsense(`${issue?.path.join('.')}: ${issue?.message}`);
  const { returned, tooLarge, cancel, method, url, headers } = parsed.data;
  if (returned) return nonsense(`handler returned ${returned}, and must return the webhook object`);
  if (cancel) return { cancel };
  if (tooLarge) return nonsense(`payload: it is over ${MAX_PAYLOAD_BYTES} bytes`);
  const { payload } = output;
  if (payload === '') return nonsense('payload: it is missing');
  try {
    if (payload !== null) checkPayload(payload, ['payload']);
    const given = Object.entries(headers ?? {}).filter((header): header is [string, string] => header[1] !== null);
    return {
      method: method ?? 'POST',
      url: url == null || url === givenUrl ? null : await checkedUrl(ctx, appId, givenUrl, url),
      headers: checkHeaders(Object.fromEntries(given), ctx.settings.headerPrefix),
      payload,
    };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return nonsense(`${error.path[0]}: ${error.message}`);
  }
}

/** What no stored text may quote of a script's variables. */
export function echoesOfVariables({ variables }: Pick<Transformation, 'variables'>): string[] {
  return echoesOf(Object.values(variables).flatMap(withParts));
}

/** A script's error may quote what it was given, and read-only access will see it. */
function masked(message: string, transformation: Pick<Transformation, 'variables'>, url: string): string {
  const { pathname, search } = new URL(url);
  const start = Buffer.from(message.slice(0, 4 * SCRIPT_MESSAGE_LENGTH)).toString('latin1');
  const echoes = [...echoesOfVariables(transformation), ...echoesOf([pathname, search, pathname + search])];
  let text = Buffer.from(maskEchoes(start, echoes, message.length > 4 * SCRIPT_MESSAGE_LENGTH), 'latin1').toString();
  // An echo is never a short value or a common word, since any response may hold those. Here they go too.
  const values = new Set(Object.values(transformation.variables));
  text = text.replace(/[\p{L}\d_-]+/gu, (word) => (values.has(word) ? MASK : word));
  return text;
}

/** Runs a script on one message, and holds what it returns to an endpoint's rules. It rejects for a fault of Teslim's own. */
export async function runScript(
  ctx: Context,
  transformation: Script & Pick<Transformation, 'variables'>,
  { url: endpointUrl, eventType, payload }: { url: string; eventType: string; payload: string },
  patience?: Patience,
): Promise<ScriptVerdict> {
  const { appId, variables: env } = transformation;
  const url = withoutCredentials(endpointUrl);
  const given = { method: 'POST', url, headers: {}, cancel: false, eventType, env, transformationsParams: {} };
  const output = await callScript(transformation, { head: JSON.stringify(given), payload }, patience);
  const verdict = 'fault' in output ? output : await judge(ctx, appId, url, output);
  return 'fault' in verdict ? { ...verdict, message: masked(verdict.message, transformation, url) } : verdict;
}
