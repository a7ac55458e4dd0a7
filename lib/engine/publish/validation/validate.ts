import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import type { Draft, Outcome, PublishedMessage } from '@/lib/engine/publish/store-drafts';
import { type Breach, fieldText } from '@/policy/schemas/breach';
import { waitLimitMs } from '@/policy/schemas/limits';
import type { Because } from '@/text/issues';
import { BUSY, checkOnThread } from './queue';
import { type Rules, rulesOf } from './rules';
import { warningsOf } from './warnings';

// Nobody waits for a warning, so nothing else bounds the payloads that are held for one.
const MOST_HELD_LENGTH = 64 * 1024 * 1024;
let heldLength = 0;

async function breachOf(
  rules: Rules,
  app: string,
  { eventType, payload }: Pick<Draft, 'eventType' | 'payload'>,
  batchLength: number,
): Promise<Breach | null> {
  const schema = await rules.schemaFor(eventType);
  return schema ? checkOnThread(app, schema, payload, waitLimitMs(batchLength)) : null;
}

function becauseOf({ reason, rule }: Breach, type: string, path: Breach['path']): Because {
  return { reason, params: { type, field: fieldText(path), ...(rule && { rule }) } };
}

/** Gives each draft that its event type rejects the reason, as `unfit`. */
export async function markUnfit(ctx: Context, drafts: Draft[]): Promise<void> {
  const rules = await rulesOf(ctx);
  const strict = drafts.filter(({ eventType }) => rules.validations.get(eventType) === 'reject');
  if (strict.length === 0) return;
  const length = strict.reduce((sum, { payload }) => sum + payload.length, 0);
  await Promise.all(
    strict.map(async (draft) => {
      const breach = await breachOf(rules, draft.app, draft, length);
      if (!breach) return;
      const { reason, params } = becauseOf(breach, draft.eventType, breach.path);
      draft.unfit = new Refusal(reason, params as never).at('payload', ...breach.path);
    }),
  );
}

async function warnOfPayload(ctx: Context, rules: Rules, message: PublishedMessage): Promise<void> {
  const { appId, eventType, payload } = message;
  heldLength += payload.length;
  try {
    const breach = heldLength > MOST_HELD_LENGTH ? BUSY : await breachOf(rules, appId, message, heldLength);
    if (breach) warningsOf(ctx).add(message, becauseOf(breach, eventType, breach.general));
  } finally {
    heldLength -= payload.length;
  }
}

async function findWarnings(ctx: Context, outcomes: Outcome[], from: 'api' | 'sql'): Promise<void> {
  const rules = await rulesOf(ctx);
  // An installation that keeps no catalog is told nothing, and pays nothing.
  if (rules.validations.size === 0) return;
  const checks = [];
  for (const message of outcomes) {
    // Only the answer to a repeat says whether it is erased.
    if (message instanceof Refusal || message.erased !== undefined) continue;
    const validation = rules.validations.get(message.eventType);
    if (!validation) warningsOf(ctx).add(message, { reason: 'no-event-type', params: { name: message.eventType } });
    else if (validation === 'warn' || (validation === 'reject' && from === 'sql'))
      checks.push(warnOfPayload(ctx, rules, message));
  }
  await Promise.all(checks);
}

/** Notes, in the background, where committed messages disagree with the catalog. One from SQL could not be refused. */
export function warnOf(ctx: Context, outcomes: Outcome[], from: 'api' | 'sql'): void {
  if (outcomes.length > 0) warningsOf(ctx).follow(findWarnings(ctx, outcomes, from));
}
