import type { HookOut } from '@/api/schemas/hook';
import type { BodyOf } from '@/client/routes';
import { mistakeAt } from '@/components/data/error-text';
import { parseDuration } from '@/policy/time';

type Values = Pick<HookOut, 'name' | 'endpointId' | 'kind' | 'failMode'> &
  Record<'timeout' | 'decisionPointer' | 'allowValue', string>;

export function valuesOf(hook: HookOut | undefined, firstEndpointId: string): Values {
  return {
    name: hook?.name ?? '',
    endpointId: hook?.endpointId ?? firstEndpointId,
    kind: hook?.kind ?? 'gate',
    failMode: hook?.failMode ?? 'open',
    timeout: String(parseFloat(hook?.timeout ?? '3')),
    decisionPointer: hook?.decisionPointer ?? '',
    allowValue: hook?.allowValue == null ? '' : JSON.stringify(hook.allowValue),
  };
}

/** Seconds, with a point or a comma, or a duration with its unit. */
function timeoutIn(typed: string): string {
  const text = typed.trim().replace(',', '.');
  if (text === '') throw mistakeAt('timeout', 'required');
  if (text.startsWith('-')) throw mistakeAt('timeout', 'hook-timeout');
  const ms = parseDuration(text) ?? parseDuration(`${text}s`);
  if (ms === null) throw mistakeAt('timeout', 'not-number');
  return `${ms}ms`;
}

/** `true`, `1` and `"1"` are read as JSON, and anything else as the text itself. */
function allowValueIn(typed: string): string | number | boolean | null {
  const text = typed.trim();
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return text || null;
  }
  if (typeof value === 'string' || typeof value === 'boolean') return value;
  if (typeof value === 'number' && Number.isFinite(value)) return value;
  throw mistakeAt('allowValue', 'not-plain-value');
}

export function bodyOf({ endpointId, kind, failMode, ...typed }: Values): BodyOf<'PUT /app/{app_id}/hook/{name}'> {
  const gate = kind === 'gate';
  return {
    endpointId,
    kind,
    failMode,
    timeout: timeoutIn(typed.timeout),
    decisionPointer: (gate && typed.decisionPointer.trim()) || null,
    allowValue: gate ? allowValueIn(typed.allowValue) : null,
  };
}
