import type { z } from 'zod';
import { isReason, type Params, type Reason, type ReasonArguments, refusalText } from './refusals';

export type Because = { reason: Reason; params: Params };

/** A schema's own reason for refusing a value. Zod carries only text, so it travels as JSON for `becauseOf` to read. */
export function says<Code extends Reason>(reason: Code, ...[params]: ReasonArguments<Code>): string {
  return JSON.stringify({ reason, params: params ?? {} });
}

/** The reason in a message that `says` made. */
function said(message: string): Because | null {
  const because = message.startsWith('{"reason":') ? (JSON.parse(message) as Because) : null;
  return because && isReason(because.reason) ? because : null;
}

/** An issue's message in English, whether it is one already or was made by `says`. */
export function englishOf(message: string): string {
  const because = said(message);
  return because ? refusalText('en', because.reason, because.params) : message;
}

const WRONG_TYPE: Record<string, Reason> = {
  int: 'not-whole-number',
  number: 'not-number',
  string: 'not-text',
  boolean: 'not-boolean',
  array: 'not-list',
  object: 'not-object',
  record: 'not-object',
};

const TOO_SMALL: Record<string, Reason> = { string: 'too-short', array: 'too-few' };
const TOO_BIG: Record<string, Reason> = { string: 'too-long', array: 'too-many' };

/** Why a schema refused a value. The parse must have had `reportInput`. */
export function becauseOf(issue: z.core.$ZodIssue): Because {
  if (issue.code === 'unrecognized_keys') return { reason: 'unknown-field', params: {} };
  if (issue.code !== 'custom' && issue.input === undefined) return { reason: 'required', params: {} };
  const own = said(issue.message);
  if (own) return own;
  switch (issue.code) {
    case 'invalid_type':
      return { reason: WRONG_TYPE[issue.expected] ?? 'invalid', params: {} };
    case 'invalid_value':
      return { reason: 'not-one-of', params: { choices: issue.values.map(String).join(', ') } };
    case 'invalid_union':
      return 'options' in issue && issue.options
        ? { reason: 'not-one-of', params: { choices: issue.options.map(String).join(', ') } }
        : { reason: 'invalid', params: {} };
    case 'too_small':
      return {
        reason: TOO_SMALL[issue.origin] ?? (issue.inclusive ? 'too-small' : 'not-above'),
        params: { least: Number(issue.minimum) },
      };
    case 'too_big':
      return {
        reason: TOO_BIG[issue.origin] ?? (issue.inclusive ? 'too-big' : 'not-below'),
        params: { most: Number(issue.maximum) },
      };
    case 'invalid_key':
      return issue.issues[0] ? becauseOf(issue.issues[0]) : { reason: 'invalid', params: {} };
    default:
      return { reason: issue.input === undefined ? 'required' : 'invalid', params: {} };
  }
}
