import { parseTree } from 'jsonc-parser';
import { type Health, healthState } from './health';
import { nodeAt } from './highlights';

export const MAX_HOOK_ANSWER_BYTES = 64 * 1024;

export type HookRule = {
  kind: 'gate' | 'action';
  failMode: 'open' | 'closed';
  /** Where a gate's answer holds its decision. Null is `/decision`. */
  decisionPointer: string | null;
  /** The value there that allows; any other denies. Null takes "allow" and "deny", and nothing else. */
  allowValue: unknown;
};

/** `data` is JSON text. */
export type HookReading = { decision: 'allow' | 'deny'; reason?: string; data?: string };

export const NOT_CALLED_STATES = ['open', 'half-open', 'paused', 'disabled'] as const;
/** `proxy` is a fault of Teslim's own proxy, which one call met, and `fault` any other of Teslim's own. */
export const NOT_CALLED_REASONS = [...NOT_CALLED_STATES, 'proxy', 'fault'] as const;
export type NotCalled = (typeof NOT_CALLED_REASONS)[number];

/** Why `failMode` answers an endpoint's hooks at once, with no request. Null while its receiver is asked. */
export function whyNotCalled(health: Health): (typeof NOT_CALLED_STATES)[number] | null {
  const state = healthState(health);
  return NOT_CALLED_STATES.find((reason) => reason === state) ?? null;
}

export function failModeDecision({ failMode }: Pick<HookRule, 'failMode'>): HookReading['decision'] {
  return failMode === 'open' ? 'allow' : 'deny';
}

function treeOf(text: string): ReturnType<typeof parseTree> {
  try {
    JSON.parse(text);
    return parseTree(text);
  } catch {
    return undefined;
  }
}

/** What the body of a successful answer says, or why it cannot be read. */
export function readHookAnswer(rule: HookRule, body: string): HookReading | { unreadable: string } {
  const text = body.trim();
  const tree = treeOf(text);
  if (!tree) return { unreadable: 'The answer is not JSON.' };
  if (rule.kind === 'action') return { decision: 'allow', data: text };

  const pointer = rule.decisionPointer ?? '/decision';
  const value: unknown = nodeAt(tree, pointer)?.value;
  const word = typeof value === 'string' ? value.trim().toLowerCase() : null;
  if (value === undefined || value === null) return { unreadable: `The answer has no decision at ${pointer}.` };
  if (rule.allowValue === null && word !== 'allow' && word !== 'deny') {
    return { unreadable: `The decision at ${pointer} is neither "allow" nor "deny".` };
  }
  const allowed = rule.allowValue === null ? word === 'allow' : value === rule.allowValue;
  const reason: unknown = nodeAt(tree, '/reason')?.value;
  return { decision: allowed ? 'allow' : 'deny', ...(typeof reason === 'string' && { reason }) };
}
