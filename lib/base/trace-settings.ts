import { accessSync, constants } from 'node:fs';
import type { Environment } from './settings';

const SAMPLERS = ['always_on', 'always_off', 'traceidratio'].flatMap((name) => [name, `parentbased_${name}`]);

/** The SDK reads the rest of its variables from `process.env` itself. */
export type TraceSettings = {
  url: string;
  /** The share of traces that is sampled, and whether a publisher's own choice outranks that. */
  ratio: number;
  parentBased: boolean;
};

const HEADER = /^\s*[\w!#$%&'*+.^`|~-]+\s*=\s*\S/;

class Unusable extends Error {}

function refuse(name: string, reason: string): never {
  throw new Unusable(`${name} ${reason}.`);
}

/** An option of the exporter, and the name that it was given under. The one for traces outranks the general one. */
function optionOf(env: Environment, option: string): [name: string, value: string] {
  const names = [`OTEL_EXPORTER_OTLP_TRACES_${option}`, `OTEL_EXPORTER_OTLP_${option}`];
  const name = names.find((each) => env[each]?.trim()) ?? '';
  return [name, env[name]?.trim() ?? ''];
}

function checkExporter(env: Environment): void {
  const [protocolName, protocol] = optionOf(env, 'PROTOCOL');
  if (protocol && protocol.toLowerCase() !== 'http/protobuf')
    refuse(protocolName, 'must be http/protobuf, which a collector takes on port 4318. Teslim speaks no other');
  const [headersName, headers] = optionOf(env, 'HEADERS');
  if (headers.split(',').some((pair) => pair.trim() && !HEADER.test(pair)))
    refuse(headersName, 'must list name=value pairs, with commas between them and %2C for a comma in a value');
  for (const option of ['CERTIFICATE', 'CLIENT_CERTIFICATE', 'CLIENT_KEY']) {
    const [name, file] = optionOf(env, option);
    try {
      if (file) accessSync(file, constants.R_OK);
    } catch {
      refuse(name, 'must name a file that can be read');
    }
  }
}

function readUsable(env: Environment): TraceSettings | null {
  const word = (name: string): string | undefined => env[name]?.trim().toLowerCase() || undefined;
  const [endpointName, endpoint] = optionOf(env, 'ENDPOINT');
  if (!endpoint || word('OTEL_SDK_DISABLED') === 'true' || word('OTEL_TRACES_EXPORTER') === 'none') return null;

  const url = URL.parse(endpoint);
  if (!url || !/^https?:$/.test(url.protocol)) refuse(endpointName, 'must be a URL such as http://collector:4318');
  if (!endpointName.includes('TRACES')) url.pathname = url.pathname.replace(/\/?$/, '/v1/traces');
  checkExporter(env);
  if ((word('OTEL_TRACES_EXPORTER') ?? 'otlp') !== 'otlp') refuse('OTEL_TRACES_EXPORTER', 'must be otlp or none');
  if (word('OTEL_PROPAGATORS')?.includes('tracecontext') === false)
    refuse('OTEL_PROPAGATORS', 'must include tracecontext, the only one that Teslim reads');

  const sampler = word('OTEL_TRACES_SAMPLER') ?? 'parentbased_always_on';
  if (!SAMPLERS.includes(sampler)) refuse('OTEL_TRACES_SAMPLER', `must be one of ${SAMPLERS.join(', ')}`);
  const given = sampler.endsWith('traceidratio') ? word('OTEL_TRACES_SAMPLER_ARG') : undefined;
  const ratio = Number(given ?? !sampler.endsWith('always_off'));
  if (!(ratio >= 0 && ratio <= 1)) refuse('OTEL_TRACES_SAMPLER_ARG', 'must be a number from 0 to 1, such as 0.01');
  return { url: url.href, ratio, parentBased: sampler.startsWith('parentbased') };
}

/**
 * `traces` is null unless they are on. The SDK passes over a value that it cannot use, and would then sample everything,
 * or send without its credentials, so such a value leaves them off, and `tracesFault` says why. It does not stop the
 * start, since platforms set these variables for every process.
 */
export function readTraceSettings(env: Environment): { traces: TraceSettings | null; tracesFault?: string } {
  try {
    return { traces: readUsable(env) };
  } catch (error) {
    if (error instanceof Unusable) return { traces: null, tracesFault: error.message };
    throw error;
  }
}
