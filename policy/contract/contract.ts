import { NOTICE_TYPES } from '../notices';
import { DEFAULT_HOLD_MS, MAX_RETRY_AFTER_MS } from '../retry-after';
import { compilePolicy, type Policy, type PolicyDocument, toMs } from '../schema';
import { scheduleOf } from './schedule';
import { code, type ContractLanguage, type Wording, wordingOf } from './wording';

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

function answers({ success, permanent, deliveryControl, timeoutMs }: Policy, { say, anyOf, time }: Wording): Section {
  const { title, others } = say.answers;
  const items = present([
    say.answers.success(anyOf(success), time(timeoutMs)),
    permanent.length > 0 && say.answers.permanent(anyOf(permanent)),
    others,
    deliveryControl && say.answers.abort,
  ]);
  return { title, blocks: [{ kind: 'list', items }] };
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

function growth({ retry }: PolicyDocument, { retry: { waitsMs } }: Policy, { say, number, time }: Wording): string {
  const [firstMs = 0, secondMs = firstMs] = waitsMs;
  if (waitsMs.every((waitMs) => waitMs === firstMs)) return say.retries.steady(time(firstMs));
  if (retry.waits) return say.retries.listed;
  return say.retries.growing(
    time(firstMs),
    number(retry.factor ?? secondMs / firstMs),
    retry.max ? time(toMs(retry.max)) : null,
  );
}

function retries(document: PolicyDocument, policy: Policy, wording: Wording): Section {
  const { say, time, share } = wording;
  const { ceilingMs, jitter, retryAfter } = policy.retry;
  const attempts = scheduleOf(policy);
  const retried = attempts.length > 1;
  const notes = present([
    retried && jitter > 0 && say.retries.jitter(share(jitter)),
    ceilingMs !== null && say.retries.ceiling(time(ceilingMs)),
    retryAfter ? say.retries.retryAfter(time(MAX_RETRY_AFTER_MS), time(DEFAULT_HOLD_MS)) : say.retries.noRetryAfter,
  ]);
  const schedule: Block[] = retried
    ? [
        text(say.retries.schedule(attempts.length, time(attempts.at(-1)?.at ?? 0)), growth(document, policy, wording)),
        { kind: 'table', columns: say.retries.columns, rows: attemptRows(policy, wording) },
      ]
    : [text(say.retries.once)];
  return { title: say.retries.title, blocks: [...schedule, { kind: 'list', items: notes }] };
}

function breaker({ breaker: rule, retry }: Policy, { say, time, share }: Wording): Section {
  const { title } = say.breaker;
  if (!rule) return { title, blocks: [text(say.breaker.none)] };
  const { consecutiveDead, window } = rule;
  const triggers = present([
    consecutiveDead !== null && say.breaker.onDead(consecutiveDead),
    window && say.breaker.onRate(time(window.lengthMs), window.minAttempts, share(window.failureRate)),
  ]);
  const [cooldown, maxCooldown] = [time(rule.cooldownMs), time(rule.maxCooldownMs)];
  return {
    title,
    blocks: [
      text(say.breaker.opens),
      { kind: 'list', items: triggers },
      text(say.breaker[rule.whileOpen], retry.ceilingMs !== null && say.breaker.expires(time(retry.ceilingMs))),
      text(
        cooldown === maxCooldown ? say.breaker.steadyProbe(cooldown) : say.breaker.probe(cooldown, maxCooldown),
        say.breaker.closes,
      ),
    ],
  };
}

function canDisable({ disable, deliveryControl }: Policy): boolean {
  return disable.openForMs !== null || disable.consecutiveDead !== null || disable.onGone || deliveryControl;
}

function disabling(policy: Policy, { say, time }: Wording): Section {
  const { title, effect, recover } = say.disabling;
  if (!canDisable(policy)) return { title, blocks: [text(say.disabling.never)] };
  const { openForMs, onTime, consecutiveDead, onGone, testReactivates } = policy.disable;
  const triggers = present([
    openForMs !== null && say.disabling[onTime ? 'onTime' : 'onProbe'](time(openForMs)),
    consecutiveDead !== null && say.breaker.onDead(consecutiveDead),
    onGone && say.disabling.onGone,
    policy.deliveryControl && say.disabling.onAsked,
  ]);
  const wayBack = testReactivates ? say.disabling.activateOrTest : say.disabling.activate;
  return {
    title,
    blocks: [text(say.disabling.when), { kind: 'list', items: triggers }, text(effect, wayBack, recover)],
  };
}

function cap({ cap: rule }: Policy, { say, number, time }: Wording): Section {
  const { title, columns } = say.cap;
  if (!rule) return { title, blocks: [text(say.cap.none)] };
  const rows = rule.classes.map(({ name, types, perMinute }) => [
    code(name),
    types.map(code).join(', '),
    number(perMinute),
  ]);
  return {
    title,
    blocks: [text(say.cap.classes), { kind: 'table', columns, rows }, text(say.cap.over(time(rule.maxDelayMs)))],
  };
}

function lifecycle(policy: Policy, { say, anyOf }: Wording): Optional<Section> {
  return (
    policy.lifecycle.length > 0 && {
      title: say.lifecycle.title,
      blocks: [text(say.lifecycle.exempt(anyOf(policy.lifecycle)))],
    }
  );
}

function notices(policy: Policy, { say }: Wording): Optional<Section> {
  const { title, columns, toAll, toSubscribers, degraded, restored, disabled, throttled } = say.notices;
  const when = {
    'delivery.degraded': policy.breaker && degraded,
    'delivery.restored': (policy.breaker !== null || canDisable(policy)) && restored,
    'delivery.disabled': canDisable(policy) && disabled,
    'delivery.throttled': policy.cap && throttled,
  };
  const rows = NOTICE_TYPES.flatMap((type) => (when[type] ? [[code(type), when[type]]] : []));
  return (
    rows.length > 0 && {
      title,
      blocks: [text(policy.notices === 'all' ? toAll : toSubscribers), { kind: 'table', columns, rows }],
    }
  );
}

function receiving({ format }: Policy, { say }: Wording): Section {
  const { title, verify, duplicates } = say.receiving;
  return { title, blocks: [{ kind: 'list', items: [say.receiving[format], verify, duplicates] }] };
}

export function contractOf(name: string, document: PolicyDocument, language: ContractLanguage): Contract {
  const policy = compilePolicy(document);
  const wording = wordingOf(language);
  const { say, number, time } = wording;
  const attempts = scheduleOf(policy);
  return {
    title: say.title(name),
    facts: [
      { label: say.facts.success, value: policy.success.join(', ') },
      { label: say.facts.timeout, value: time(policy.timeoutMs) },
      { label: say.facts.attempts, value: number(attempts.length) },
      { label: say.facts.window, value: time(attempts.at(-1)?.at ?? 0) },
    ],
    sections: present([
      answers(policy, wording),
      retries(document, policy, wording),
      ...[breaker, disabling, cap, lifecycle, notices, receiving].map((section) => section(policy, wording)),
    ]),
  };
}
