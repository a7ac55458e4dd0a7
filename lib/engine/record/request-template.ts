import { hash } from 'node:crypto';
import type { BodyFormat } from '@/lib/base/db/generated/enums';
import { MASK } from '@/lib/engine/send/check-url';
import { DAY_MS, type Instant, SECOND_MS } from '@/policy/time';

// Most of what an attempt sent is the same for all of its endpoint's, or is in its delivery's row. It keeps the rest.

type Headers = Record<string, string>;

/** What an attempt's own columns and its delivery's tell. */
export type RequestFacts = { messageId: string; eventType: string; deliveryId: string; number: number; at: Instant };

/** A header is its constant value, the name of a fact in braces, or the number of a line of the attempt's `headerValues`. */
export type TemplateHeaders = Record<string, string | number>;

export type RequestTemplate = { url: string; format: BodyFormat; headers: TemplateHeaders; usedUntil: Instant };

// A template can be deleted once its period's attempts are, and its URL goes with it.
const PERIOD_MS = 7 * DAY_MS;

// By how a name ends, since its start depends on the format and on TESLIM_HEADER_PREFIX. The value is compared too.
const FACT_OF_ENDING = [
  ['-delivery-id', '{deliveryId}'],
  ['-id', '{messageId}'],
  ['-timestamp', '{timestamp}'],
  ['-event-type', '{eventType}'],
  ['-attempt', '{number}'],
] as const;

const CONSTANT = new Set(['content-type', 'user-agent', 'accept']);

function valuesOf({ messageId, eventType, deliveryId, number, at }: RequestFacts): Headers {
  return {
    '{messageId}': messageId,
    '{timestamp}': String(Math.floor(at / SECOND_MS)),
    '{eventType}': eventType,
    '{deliveryId}': deliveryId,
    '{number}': String(number),
  };
}

/** Parts a request, whose secrets are masked already, into its template and its own `headerValues`. */
export function splitRequest(
  { url, format, headers: sent }: { url: string; format: BodyFormat; headers: Headers },
  facts: RequestFacts,
): { template: RequestTemplate; headerValues: string } {
  const [known, own] = [valuesOf(facts), [] as string[]];
  const headers: TemplateHeaders = {};
  for (const name in sent) {
    const value = sent[name] ?? '';
    const fact = FACT_OF_ENDING.find(([ending]) => name.endsWith(ending))?.[1];
    if (fact && known[fact] === value) headers[name] = fact;
    else if (value === MASK || (CONSTANT.has(name) && !Object.hasOwn(known, value))) headers[name] = value;
    else headers[name] = own.includes(value) ? own.indexOf(value) : own.push(value) - 1;
  }
  const usedUntil = (Math.floor(facts.at / PERIOD_MS) + 1) * PERIOD_MS;
  return { template: { url, format, headers, usedUntil }, headerValues: own.join('\n') };
}

/** The headers that `splitRequest` was given. */
export function joinHeaders(headers: TemplateHeaders, headerValues: string, facts: RequestFacts): Headers {
  const [known, own] = [valuesOf(facts), headerValues.split('\n')];
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [
      name,
      typeof value === 'number' ? (own[value] ?? '') : (known[value] ?? value),
    ]),
  );
}

function isSame(a: RequestTemplate, b: RequestTemplate): boolean {
  const [names, others] = [Object.keys(a.headers), Object.keys(b.headers)];
  if (a.url !== b.url || a.format !== b.format || a.usedUntil !== b.usedUntil || names.length !== others.length)
    return false;
  return names.every((name, index) => name === others[index] && a.headers[name] === b.headers[name]);
}

/** The templates that one statement's attempts name. */
export class Templates {
  private readonly byEndpoint = new Map<
    string,
    (RequestTemplate & { appId: string; endpointId: string; id: string })[]
  >();

  /** Returns its id. */
  add(appId: string, endpointId: string, template: RequestTemplate): string {
    const rows = this.byEndpoint.get(endpointId) ?? [];
    const known = rows.find((row) => isSame(row, template));
    if (known) return known.id;
    const id = hash('sha256', endpointId + JSON.stringify(template), 'buffer')
      .readBigInt64BE()
      .toString();
    this.byEndpoint.set(endpointId, [...rows, { appId, endpointId, id, ...template }]);
    return id;
  }

  encode(): string {
    return JSON.stringify([...this.byEndpoint.values()].flat());
  }
}

/** A statement that stores those of the encoded `Templates` in `parameter` that are new. */
export const insertTemplatesSql = (parameter: string): string => `
  insert into teslim.request_template (app_id, endpoint_id, id, url, format, headers, used_until)
  select "appId", "endpointId", id, url, format, headers, to_timestamp("usedUntil" / 1000)
  from json_to_recordset(${parameter}::json) as template(
    "appId" text, "endpointId" text, id bigint, url text, format teslim.body_format, headers json, "usedUntil" float8)
  on conflict do nothing`;
