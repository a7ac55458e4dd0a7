import type { Language } from '@/text/translator';
import { NOTICE_TYPES } from '../notices';
import { type Verdict, verdictOf } from '../retry';
import { DEFAULT_HOLD_MS, MAX_RETRY_AFTER_MS } from '../retry-after';
import { compilePolicy, type Policy, type PolicyDocument, toMs } from '../schema';
import { scheduleOf } from './schedule';
import { code, type Wording, wordingOf } from './wording';

/** In any text, what stands between backticks is code. The schema lets no backtick into a policy. */
export type Block =
  | { kind: 'text'; text: string }
  | { kind: 'list'; items: string[] }
  | { kind: 'table'; columns: string[]; rows: string[][] };

export type Section = { title: string; blocks: Block[] };

/** What a policy's receivers need to know, for Markdown and the portal to render. */
export type Contract = { title: string; facts: { label: string; value: string }[]; sections: Section[] };

type Optional<Value> = Value | false | null;

function present<Value>(values: Optional<Value>[]): Value[] {
  return values.filter((value): value is Value => value !== false && value !== null);
}

function text(...sentences: Optional<string>[]): Block {
  return { kind: 'text', text: present(sentences).join(' ') };
}

/** The single codes of a policy that a class of `verdict` covers, and that have another verdict all the same. */
function exceptionsTo(verdict: 'success' | 'permanent', policy: Policy): string[] {
  return [...new Set([...policy.success, ...policy.permanent])].filter(
    (status) =>
      !status.endsWith('xx') &&
      policy[verdict].includes(`${status[0]}xx`) &&
      verdictOfStatus(policy, Number(status)) !== verdict,
  );
}

function verdictOfStatus(policy: Policy, status: number): Verdict {
  return verdictOf(policy, { kind: 'answered', status });
}

function answers(policy: Policy, { t, anyOf, time }: Wording): Section {
  function statusesOf(verdict: 'success' | 'permanent'): string {
    const [statuses, exceptions] = [anyOf(policy[verdict]), exceptionsTo(verdict, policy)];
    return exceptions.length > 0 ? t('answers.except', { statuses, exceptions: anyOf(exceptions) }) : statuses;
  }
  const items = present([
    t('answers.success', { statuses: statusesOf('success'), timeout: time(policy.timeoutMs) }),
    policy.permanent.length > 0 && t('answers.permanent', { statuses: statusesOf('permanent') }),
    ...[...exceptionsTo('permanent', policy), ...exceptionsTo('success', policy)].map((status) =>
      t('answers.outranks', { status: code(status), verdict: verdictOfStatus(policy, Number(status)) }),
    ),
    t('answers.others'),
    policy.deliveryControl && t('answers.abort'),
  ]);
  return { title: t('answers.title'), blocks: [{ kind: 'list', items }] };
}

/** Three or more attempts in a row with the same wait share a line. */
function attemptRows(policy: Policy, { number, time }: Wording): string[][] {
  const attempts = scheduleOf(policy);
  const rows: string[][] = [];
  for (let index = 0; index < attempts.length; index++) {
    const { waitMs = 0, at = 0 } = attempts[index] ?? {};
    let last = index;
    while (attempts[last + 1]?.waitMs === waitMs) last++;
    if (last - index < 2) {
      rows.push([number(index + 1), index === 0 ? '–' : time(waitMs), time(at)]);
    } else {
      rows.push([
        `${number(index + 1)}–${number(last + 1)}`,
        time(waitMs),
        `${time(at)} – ${time(attempts[last]?.at ?? 0)}`,
      ]);
      index = last;
    }
  }
  return rows;
}

function growth({ retry }: PolicyDocument, { retry: { waitsMs } }: Policy, { t, number, time }: Wording): string {
  const [firstMs = 0, secondMs = firstMs] = waitsMs;
  if (waitsMs.every((waitMs) => waitMs === firstMs)) return t('retries.steady', { wait: time(firstMs) });
  if (retry.waits) return t('retries.listed');
  const values = { first: time(firstMs), factor: number(retry.factor ?? secondMs / firstMs) };
  return retry.max ? t('retries.growingUpTo', { ...values, max: time(toMs(retry.max)) }) : t('retries.growing', values);
}

function retries(document: PolicyDocument, policy: Policy, wording: Wording): Section {
  const { t, time, share } = wording;
  const { ceilingMs, jitter, retryAfter } = policy.retry;
  const attempts = scheduleOf(policy);
  const retried = attempts.length > 1;
  const notes = present([
    retried && jitter > 0 && t('retries.jitter', { share: share(jitter) }),
    ceilingMs !== null && t('retries.ceiling', { age: time(ceilingMs) }),
    retryAfter
      ? t('retries.retryAfter', { longest: time(MAX_RETRY_AFTER_MS), usual: time(DEFAULT_HOLD_MS) })
      : t('retries.noRetryAfter'),
  ]);
  const schedule: Block[] = retried
    ? [
        text(
          t('retries.schedule', { attempts: attempts.length, window: time(attempts.at(-1)?.at ?? 0) }),
          growth(document, policy, wording),
        ),
        {
          kind: 'table',
          columns: [t('retries.columns.attempt'), t('retries.columns.wait'), t('retries.columns.since')],
          rows: attemptRows(policy, wording),
        },
      ]
    : [text(t('retries.once'))];
  return { title: t('retries.title'), blocks: [...schedule, { kind: 'list', items: notes }] };
}

function breaker({ breaker: rule, retry }: Policy, { t, time, share }: Wording): Section {
  const title = t('breaker.title');
  if (!rule) return { title, blocks: [text(t('breaker.none'))] };
  const { consecutiveDead, window } = rule;
  const triggers = present([
    consecutiveDead !== null && t('breaker.onDead', { count: consecutiveDead }),
    window &&
      t('breaker.onRate', {
        window: time(window.lengthMs),
        attempts: window.minAttempts,
        share: share(window.failureRate),
      }),
  ]);
  const [cooldown, maxCooldown] = [time(rule.cooldownMs), time(rule.maxCooldownMs)];
  return {
    title,
    blocks: [
      text(t('breaker.opens')),
      { kind: 'list', items: triggers },
      text(
        t(`breaker.${rule.whileOpen}`),
        retry.ceilingMs !== null && t('breaker.expires', { age: time(retry.ceilingMs) }),
      ),
      text(
        cooldown === maxCooldown
          ? t('breaker.steadyProbe', { cooldown })
          : t('breaker.probe', { cooldown, max: maxCooldown }),
        t('breaker.closes'),
      ),
    ],
  };
}

/** An answer that succeeds disables nothing, even a 410. */
function disablesOnGone(policy: Policy): boolean {
  return policy.disable.onGone && verdictOfStatus(policy, 410) !== 'success';
}

function canDisable(policy: Policy): boolean {
  const { openForMs, consecutiveDead } = policy.disable;
  return openForMs !== null || consecutiveDead !== null || disablesOnGone(policy) || policy.deliveryControl;
}

function disabling(policy: Policy, { t, time }: Wording): Section {
  const title = t('disabling.title');
  if (!canDisable(policy)) return { title, blocks: [text(t('disabling.never'))] };
  const { openForMs, onTime, consecutiveDead, testReactivates } = policy.disable;
  const triggers = present([
    openForMs !== null && t(onTime ? 'disabling.onTime' : 'disabling.onProbe', { time: time(openForMs) }),
    consecutiveDead !== null && t('breaker.onDead', { count: consecutiveDead }),
    disablesOnGone(policy) && t('disabling.onGone'),
    policy.deliveryControl && t('disabling.onAsked'),
  ]);
  const wayBack = testReactivates ? t('disabling.activateOrTest') : t('disabling.activate');
  return {
    title,
    blocks: [
      text(t('disabling.when')),
      { kind: 'list', items: triggers },
      text(t('disabling.effect'), wayBack, t('disabling.recover')),
    ],
  };
}

function cap({ cap: rule }: Policy, { t, number, time }: Wording): Section {
  const title = t('cap.title');
  const columns = [t('cap.columns.class'), t('cap.columns.types'), t('cap.columns.perMinute')];
  if (!rule) return { title, blocks: [text(t('cap.none'))] };
  const rows = rule.classes.map(({ name, types, perMinute }) => [
    code(name),
    types.map(code).join(', '),
    number(perMinute),
  ]);
  return {
    title,
    blocks: [
      text(t('cap.classes')),
      { kind: 'table', columns, rows },
      text(t('cap.over', { delay: time(rule.maxDelayMs) })),
    ],
  };
}

function lifecycle(policy: Policy, { t, anyOf }: Wording): Optional<Section> {
  return (
    policy.lifecycle.length > 0 && {
      title: t('lifecycle.title'),
      blocks: [text(t('lifecycle.exempt', { types: anyOf(policy.lifecycle) }))],
    }
  );
}

function notices(policy: Policy, { t }: Wording): Optional<Section> {
  const columns = [t('notices.columns.type'), t('notices.columns.when')];
  const when = {
    'delivery.degraded': policy.breaker && t('notices.degraded'),
    'delivery.restored': (policy.breaker !== null || canDisable(policy)) && t('notices.restored'),
    'delivery.disabled': canDisable(policy) && t('notices.disabled'),
    'delivery.throttled': policy.cap && t('notices.throttled'),
  };
  const rows = NOTICE_TYPES.flatMap((type) => (when[type] ? [[code(type), when[type]]] : []));
  return (
    rows.length > 0 && {
      title: t('notices.title'),
      blocks: [
        text(t(policy.notices === 'all' ? 'notices.toAll' : 'notices.toSubscribers')),
        { kind: 'table', columns, rows },
      ],
    }
  );
}

function receiving({ format }: Policy, { t }: Wording): Section {
  const items = [t(`receiving.${format}`), t('receiving.verify'), t('receiving.duplicates')];
  return { title: t('receiving.title'), blocks: [{ kind: 'list', items }] };
}

export function contractOf(name: string, document: PolicyDocument, language: Language): Contract {
  const policy = compilePolicy(document);
  const wording = wordingOf(language);
  const { t, number, time } = wording;
  const attempts = scheduleOf(policy);
  return {
    title: t('title', { name }),
    facts: [
      { label: t('facts.success'), value: policy.success.join(', ') },
      { label: t('facts.timeout'), value: time(policy.timeoutMs) },
      { label: t('facts.attempts'), value: number(attempts.length) },
      { label: t('facts.window'), value: time(attempts.at(-1)?.at ?? 0) },
    ],
    sections: present([
      answers(policy, wording),
      retries(document, policy, wording),
      ...[breaker, disabling, cap, lifecycle, notices, receiving].map((section) => section(policy, wording)),
    ]),
  };
}
