import { HOUR_MS } from '../time';
import type { ScenarioDocument } from './scenario';

export const MISHAP_KINDS = ['deploy', 'outage', 'flaky', 'limited', 'burst'] as const;

/** It begins with the run. */
export type Mishap =
  | { kind: 'deploy' | 'outage'; lengthMs: number }
  | { kind: 'flaky'; lengthMs: number; share: number }
  | { kind: 'limited'; burst: number; perSecond: number }
  | { kind: 'burst'; burst: number };

export type SteadyTraffic = { type: string; everyMs: number };

/** Long enough to see a breaker with an hour's cooldown close. */
const AFTERMATH_MS = 2 * HOUR_MS;

function receiverOf(mishap: Mishap): ScenarioDocument['receiver'] {
  if (mishap.kind === 'burst') return [];
  if (mishap.kind === 'limited') return [{ status: 429, retryAfter: '1s', above: mishap.perSecond }];
  const mended = { from: `${mishap.lengthMs}ms`, status: 200 };
  if (mishap.kind === 'flaky') return [{ status: 500, share: mishap.share }, mended];
  return [mishap.kind === 'deploy' ? { error: 'refused' } : { status: 503 }, mended];
}

/** Steady traffic goes on until two hours after the mishap, and the run until nothing is pending. */
export function scenarioOfMishap(mishap: Mishap, { type, everyMs }: SteadyTraffic): ScenarioDocument {
  const lengthMs = 'lengthMs' in mishap ? mishap.lengthMs : 0;
  const steady = { type, every: `${everyMs}ms`, count: Math.ceil((lengthMs + AFTERMATH_MS) / everyMs) };
  return {
    traffic: 'burst' in mishap ? [{ type, count: mishap.burst }, steady] : [steady],
    receiver: receiverOf(mishap),
  };
}
