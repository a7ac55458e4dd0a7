import type { Language } from '@/text/translator';
import { matchesAny } from '../patterns';
import { maxAttempts, verdictOf, type Verdict } from '../retry';
import type { Policy } from '../schema';
import { MINUTE_MS } from '../time';
import { scheduleOf } from './schedule';
import { code, type Wording, wordingOf } from './wording';

/** A way in which a valid policy undoes itself. `path` is the field to look at. */
export type Warning = { path: string; text: string };

type Finding = [path: string, text: string | false];

/** What a proxy answers while the receiver behind it restarts. */
const PASSING_STATUSES = [502, 503, 504];

function aboutStatuses(policy: Policy, { t, anyOf }: Wording): Finding[] {
  const verdict = (status: number): Verdict => verdictOf(policy, { kind: 'answered', status });
  const failures = policy.success.filter((status) => status >= '5');
  const passing = PASSING_STATUSES.filter((status) => verdict(status) === 'permanent').map(String);
  return [
    ['success', verdict(200) !== 'success' && t('warnings.refuses200')],
    ['success', failures.length > 0 && t('warnings.successIsFailure', { statuses: anyOf(failures) })],
    [
      'permanent',
      passing.length > 0 && maxAttempts(policy) > 1 && t('warnings.permanentPasses', { statuses: anyOf(passing) }),
    ],
    [
      'retry.retryAfter',
      policy.retry.retryAfter && verdict(429) === 'permanent' && t('warnings.retryAfterUnreachable'),
    ],
  ];
}

function aboutCeiling(policy: Policy, { t, time }: Wording): Finding[] {
  const { retry, breaker, cap } = policy;
  if (retry.ceilingMs === null) return [];
  const ceiling = time(retry.ceilingMs);
  const [reached, attempts] = [scheduleOf(policy).length, maxAttempts(policy)];
  return [
    ['retry.ceiling', reached < attempts && t('warnings.ceilingCutsRetries', { ceiling, reached, attempts })],
    [
      'breaker.cooldown',
      breaker !== null &&
        breaker.cooldownMs >= retry.ceilingMs &&
        t('warnings.cooldownPastCeiling', { cooldown: time(breaker.cooldownMs), ceiling }),
    ],
    [
      'cap.maxDelay',
      cap !== null &&
        cap.maxDelayMs >= retry.ceilingMs &&
        t('warnings.delayPastCeiling', { delay: time(cap.maxDelayMs), ceiling }),
    ],
  ];
}

function aboutBreaker(policy: Policy, { t, time }: Wording): Finding[] {
  const { breaker } = policy;
  if (!breaker) return [];
  const { openForMs, onTime, consecutiveDead } = policy.disable;
  const cooldown = time(breaker.cooldownMs);
  const windowMs = scheduleOf(policy).at(-1)?.at ?? 0;
  return [
    [
      'disable.openFor',
      onTime &&
        openForMs !== null &&
        openForMs <= breaker.cooldownMs &&
        t('warnings.disabledBeforeProbe', { openFor: time(openForMs), cooldown }),
    ],
    [
      'disable.consecutiveDead',
      consecutiveDead !== null &&
        consecutiveDead <= (breaker.consecutiveDead ?? 0) &&
        t('warnings.disabledBeforeBreaker', { count: consecutiveDead }),
    ],
    [
      'breaker.whileOpen',
      breaker.whileOpen === 'skip' &&
        windowMs < breaker.cooldownMs &&
        t('warnings.skipsLongerThanRetries', { window: time(windowMs), cooldown }),
    ],
  ];
}

function aboutCap({ cap, lifecycle }: Policy, { t }: Wording): Finding[] {
  if (!cap) return [];
  // A pattern that matches another's text, stars and all, matches every type that the other does.
  const shadowed = cap.classes.map(({ name, types }, index): Finding => {
    const earlier = [...lifecycle, ...cap.classes.slice(0, index).flatMap((each) => each.types)];
    return [
      `cap.classes[${index}]`,
      types.every((type) => matchesAny(earlier, type)) && t('warnings.classUnreachable', { name: code(name) }),
    ];
  });
  return [
    ...shadowed,
    ['cap.maxDelay', cap.maxDelayMs > 0 && cap.maxDelayMs < MINUTE_MS && t('warnings.delayUnderMinute')],
  ];
}

export function warningsOf(policy: Policy, language: Language): Warning[] {
  const wording = wordingOf(language);
  return [aboutStatuses, aboutCeiling, aboutBreaker, aboutCap]
    .flatMap((about) => about(policy, wording))
    .flatMap(([path, text]) => (text ? [{ path, text }] : []));
}
