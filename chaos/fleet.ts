import type { Client } from '@/bench/client';
import { type PolicyDocument, toMs } from '@/policy/schema';
import type { Terms } from './ledger';

export const REJECTING_STATUS = 422;

// The presets' rules on a scale of seconds, so that healing takes seconds too.
const BASE = { timeout: '5s', success: ['200'], permanent: [String(REJECTING_STATUS)], format: 'payload' as const };
const BREAKER = { window: '3s', minAttempts: 5, failureRate: 0.8, cooldown: '1s', maxCooldown: '2s' };
const PATIENT = { attempts: 100, first: '500ms', factor: 2, max: '2s', jitter: 0.2 };

const POLICIES = {
  holding: { ...BASE, retry: PATIENT, breaker: { ...BREAKER, whileOpen: 'hold' } },
  skipping: { ...BASE, retry: PATIENT, breaker: { ...BREAKER, whileOpen: 'skip' }, notices: 'all' },
  brief: { ...BASE, retry: { attempts: 3, first: '500ms', factor: 1 } },
  capped: {
    ...BASE,
    retry: PATIENT,
    cap: { maxDelay: '0s', classes: [{ name: 'all', types: ['*'], perMinute: 300 }] },
  },
} satisfies Record<string, PolicyDocument>;

/** An endpoint's name is its uid and its URL's path. One that is `slow` has a request in flight at most moments. */
export type App = { uid: string; policy: keyof typeof POLICIES; endpoints: string[]; fields: object };

function apps(name: string, size: number, policy: App['policy'], { fields = {}, fanOut = 1 } = {}): App[] {
  return Array.from({ length: size }, (_, index) => {
    const uid = `${name}-${index}`;
    return { uid, policy, fields, endpoints: Array.from({ length: fanOut }, (_, nth) => `${uid}.${nth}`) };
  });
}

export const BUSY_ENDPOINTS = 12;
const SLOW = apps('slow', BUSY_ENDPOINTS, 'holding');

const STEADY = [
  ...apps('plain', 18, 'holding'),
  ...SLOW,
  ...apps('fanned', 2, 'holding', { fanOut: 3 }),
  ...apps('throttled', 2, 'holding', { fields: { throttleRate: 100 } }),
  ...apps('skipping', 2, 'skipping'),
  ...apps('brief', 3, 'brief'),
  ...apps('capped', 1, 'capped'),
];

// Each has a burst and then minutes of silence. No publish wakes its lane after a fault, so the sweeper has to.
const BURSTY = apps('slow-bursty', 40, 'holding');
const BURST_EVERY = 1000;

// One request at a time is slow, so these get little.
const ORDERED = apps('ordered', 2, 'holding', { fields: { ordered: true } });

export const APPS = [...STEADY, ...BURSTY, ...ORDERED];

export const ENDPOINTS = APPS.flatMap(({ endpoints }) => endpoints);

export function appOf(n: number): App {
  if (n % 151 === 0) return ORDERED[n % ORDERED.length] as App;
  return (n % 11 === 0 ? BURSTY[Math.floor(n / BURST_EVERY) % BURSTY.length] : STEADY[n % STEADY.length]) as App;
}

export function busyAppOf(n: number): App {
  return SLOW[n % SLOW.length] as App;
}

/** Now and then one is too large to be read along with its delivery. */
export function payloadOf(n: number): string {
  return `{"n":${n},"note":"${'ğ lorem '.repeat(n % 97 === 0 ? 1500 : 20)}"}`;
}

export function termsOfEndpoints(): Record<string, Terms> {
  const entries = APPS.flatMap(({ policy, endpoints }) => {
    const { timeout, retry, breaker, cap }: PolicyDocument = POLICIES[policy];
    const terms: Terms = {
      timeoutMs: toMs(timeout),
      attempts: retry.attempts ?? 1,
      rejectedBy: REJECTING_STATUS,
      skips: breaker?.whileOpen === 'skip',
      drops: cap !== undefined,
    };
    return endpoints.map((endpoint) => [endpoint, terms] as const);
  });
  return Object.fromEntries(entries);
}

export async function createFleet(client: Client, origin: string): Promise<void> {
  for (const [name, policy] of Object.entries(POLICIES))
    await client.call('PUT', `/policy/${name}`, JSON.stringify(policy));
  for (const { uid, policy, endpoints, fields } of APPS) {
    await client.call('POST', '/app', JSON.stringify({ uid, name: uid, policy, environment: 'sandbox' }));
    for (const name of endpoints) {
      await client.call(
        'POST',
        `/app/${uid}/endpoint`,
        JSON.stringify({ uid: name, url: `${origin}/${name}`, ...fields }),
      );
    }
  }
}
