import type { Logger } from 'pino';
import type { HealthChange } from '@/policy/health';
import type { LaneChange } from './announce';

const LINES: Record<HealthChange['to'], [level: 'info' | 'warn', text: string]> = {
  failing: ['warn', 'An endpoint keeps failing'],
  answering: ['info', 'An endpoint works again'],
  open: ['warn', 'An endpoint’s breaker opened'],
  closed: ['info', 'An endpoint’s breaker closed'],
  disabled: ['warn', 'An endpoint was disabled'],
  enabled: ['info', 'An endpoint was enabled'],
  behind: ['warn', 'An endpoint is behind'],
  'caught-up': ['info', 'An endpoint has caught up'],
  paused: ['info', 'An endpoint was paused'],
  resumed: ['info', 'An endpoint was resumed'],
};

/** Call it once the commit has held. A URL or an error's words may hold a secret, so neither is logged. */
export function logChanges(log: Logger, laneChanges: LaneChange[]): void {
  for (const { lane, change, after } of laneChanges) {
    const [level, text] = LINES[change.to];
    const reason = change.to === 'disabled' ? change.reason : change.to === 'open' ? change.cause : undefined;
    const lastResult = after.failing ? after.lastError?.result : undefined;
    log[level]({ appId: lane.appId, endpointId: lane.endpointId, health: change.to, reason, lastResult }, text);
  }
}
