import { compilePolicy, type Policy, type PolicyDocument } from '../schema';
import { type Instant, MINUTE_MS, SECOND_MS } from '../time';
import { settingOfTrace, type Trace } from './replay';
import type { Setting } from './run';
import type { Scenario } from './scenario';
import { catchUpMs, type Result, resultOfRun, settingOf } from './simulate';
import { type Axis, axisOver, type Bucket, timelineOf } from './timeline';

export type Contender = { name: string; document: PolicyDocument };

export type Trial = { contenders: Contender[] } & ({ scenario: Scenario } | { trace: Trace });

export type Standing = { name: string; result: Result; catchUpMs: number | null; timeline: Bucket[] };

export type Comparison = { axis: Axis; standings: Standing[] };

/** A scenario's timeline ends a little after the last policy has caught up, where the calm would add nothing. */
function spanOf(trial: Trial, results: Result[]): [Instant, Instant] {
  if ('trace' in trial) return [trial.trace.deliveries[0]?.at ?? trial.trace.until, trial.trace.until];
  const { traffic, receiver } = trial.scenario;
  const trafficEndsAt = Math.max(...traffic.map(({ from, every, count }) => from + every * (count - 1)));
  const endsAt = Math.max(
    MINUTE_MS,
    ...receiver.map(({ from }) => from),
    ...results.map(({ caughtUpAt }) => (caughtUpAt === null ? trafficEndsAt : caughtUpAt * SECOND_MS)),
  );
  return [0, endsAt * 1.1];
}

/** Plays each policy twice: for its result, and then onto the axis that all the results together call for. */
export function compare(trial: Trial): Comparison {
  const setting = (policy: Policy): Setting =>
    'trace' in trial ? settingOfTrace(trial.trace, policy) : settingOf(trial.scenario);
  const runs = trial.contenders.map(({ name, document }) => {
    const policy = compilePolicy(document);
    return { name, policy, result: resultOfRun(policy, setting(policy)) };
  });
  const axis = axisOver(
    ...spanOf(
      trial,
      runs.map(({ result }) => result),
    ),
  );
  const standings = runs.map(({ name, policy, result }) => ({
    name,
    result,
    catchUpMs: 'scenario' in trial ? catchUpMs(result, trial.scenario) : null,
    timeline: timelineOf(policy, setting(policy), axis),
  }));
  return { axis, standings };
}
