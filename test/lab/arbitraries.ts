import fc from 'fast-check';
import { policyDocument } from '@/policy/schema';

const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 3 });
const seconds = (min: number, max: number) => fc.integer({ min, max }).map((count) => `${count}s`);
const upTo = (max: number) => fc.integer({ min: 1, max });

const types = fc.subarray(['order.*', 'product.*', '*.updated', '*'], { minLength: 1 });

const schedule = fc.oneof(
  fc.record({ waits: fc.array(seconds(1, 600), { maxLength: 6 }) }),
  fc.record({ attempts: upTo(12), first: seconds(1, 60), factor: upTo(3), max: optional(seconds(60, 900)) }),
);
const retry = fc
  .tuple(
    schedule,
    fc.record({ ceiling: optional(seconds(1, 3600)), jitter: fc.constantFrom(0, 0.2, 1), retryAfter: fc.boolean() }),
  )
  .map((parts) => Object.assign({}, ...parts));

const window = fc.record({ window: seconds(1, 900), minAttempts: upTo(20), failureRate: fc.constantFrom(0.2, 0.9, 1) });
const breaker = fc
  .tuple(
    optional(window),
    fc.record({
      consecutiveDead: optional(upTo(10)),
      cooldown: seconds(1, 120),
      maxCooldown: optional(seconds(120, 900)),
      whileOpen: fc.constantFrom('skip', 'hold'),
    }),
  )
  .map((parts) => Object.assign({}, ...parts));

const cap = fc.record({
  maxDelay: seconds(0, 400),
  classes: fc
    .array(fc.record({ types, perMinute: upTo(20) }), { minLength: 1, maxLength: 3 })
    .map((classes) => classes.map((each, index) => ({ name: `class${index}`, ...each }))),
});

/** Valid policies whose thresholds are low enough for a few hundred messages to reach. */
export const policies = fc
  .record({
    timeout: fc.constant('10s'),
    success: fc.constantFrom(['2xx'], ['200']),
    permanent: fc.subarray(['3xx', '4xx', '410']),
    retry,
    breaker: optional(breaker),
    disable: optional(
      fc.record({
        openFor: optional(seconds(1, 3600)),
        onTime: fc.boolean(),
        consecutiveDead: optional(upTo(60)),
        onGone: fc.boolean(),
      }),
    ),
    cap: optional(cap),
    lifecycle: fc.subarray(['*.uninstalled']),
  })
  .filter((document) => policyDocument.safeParse(document).success);

const trafficRow = fc.record({
  type: fc.constantFrom('order.created', 'order.updated', 'product.updated', 'app.uninstalled'),
  priority: fc.constantFrom(undefined, undefined, 'high', 'low'),
  count: upTo(120),
  every: fc.oneof(fc.constantFrom('0s', '250ms'), seconds(1, 90)),
  from: seconds(0, 600),
});

const receiverRow = fc
  .tuple(
    fc.record({
      from: seconds(0, 1200),
      types: fc.oneof(fc.constant(undefined), types),
      share: fc.constantFrom(undefined, undefined, 0.5),
      above: fc.constantFrom(undefined, undefined, undefined, 3),
    }),
    fc.oneof(
      fc.record({ status: fc.constantFrom(500, 200, 204, 301, 404, 410) }),
      fc.record({ status: fc.constantFrom(429, 503), retryAfter: optional(seconds(0, 300)) }),
      fc.record({ error: fc.constantFrom('timeout', 'refused') }),
    ),
  )
  .map((parts) => Object.assign({}, ...parts));

export const scenarios = fc.record({
  traffic: fc.array(trafficRow, { minLength: 1, maxLength: 4 }),
  receiver: fc.array(receiverRow, { minLength: 1, maxLength: 4 }),
  seed: fc.nat(),
});
