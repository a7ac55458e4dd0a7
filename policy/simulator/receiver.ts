import { answeredOutcome, type Outcome } from '../outcome';
import { matchesAny } from '../patterns';
import { type Instant, SECOND_MS } from '../time';
import type { Receiver } from './run';
import type { Scenario } from './scenario';

type Row = Scenario['receiver'][number];

const OK: Outcome = { kind: 'answered', status: 200 };

function outcomeOf({ status = 200, error, retryAfter, webhookDelivery }: Row): Outcome {
  if (error) return { kind: 'unreachable', cause: error };
  const header = retryAfter === undefined ? undefined : String(Math.ceil(retryAfter / SECOND_MS));
  return answeredOutcome(status, header, webhookDelivery);
}

/** Answers at once, by the last row that applies, and with 200 when none does. */
export function scriptedReceiver(rows: Row[], random: () => number): Receiver {
  const script = rows.map((row) => ({ ...row, outcome: outcomeOf(row), second: -1, requests: 0 })).reverse();
  const scriptByType = new Map<string, typeof script>();

  function scriptFor(type: string): typeof script {
    const matching = scriptByType.get(type) ?? script.filter(({ types }) => !types || matchesAny(types, type));
    scriptByType.set(type, matching);
    return matching;
  }

  function applies(row: (typeof script)[number], now: Instant): boolean {
    if (row.from > now) return false;
    if (row.above !== undefined) {
      const second = Math.floor(now / SECOND_MS);
      row.requests = second === row.second ? row.requests + 1 : 1;
      row.second = second;
      if (row.requests <= row.above) return false;
    }
    return row.share === undefined || random() < row.share;
  }

  return (_id, { eventType }, now) => ({
    outcome: scriptFor(eventType).find((row) => applies(row, now))?.outcome ?? OK,
    endsAt: now,
  });
}
