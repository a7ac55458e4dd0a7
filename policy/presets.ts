import type { PolicyDocument } from './schema';

const restomenum: PolicyDocument = {
  timeout: '10s',
  success: ['2xx'],
  retry: { attempts: 20, first: '10s', factor: 2, max: '1h', ceiling: '24h' },
  breaker: {
    consecutiveDead: 10,
    window: '15m',
    minAttempts: 20,
    failureRate: 0.9,
    cooldown: '5m',
    maxCooldown: '1h',
    whileOpen: 'skip',
  },
  disable: { openFor: '72h', onTime: true, testReactivates: true },
  cap: {
    maxDelay: '10m',
    classes: [
      { name: 'bulk', types: ['product.*', 'category.*'], perMinute: 60 },
      { name: 'standard', types: ['*'], perMinute: 120 },
    ],
  },
  lifecycle: ['*.uninstalled', 'billing.*', '*.redact'],
  notices: 'all',
};

/** The read-only policies. They are data like any other: no code asks which of them it is running. */
export const PRESETS: Record<string, PolicyDocument> = {
  standard: {
    timeout: '15s',
    success: ['2xx'],
    retry: { attempts: 100, first: '5s', factor: 2, max: '1h', jitter: 0.2, retryAfter: true },
    breaker: {
      consecutiveDead: 10,
      window: '5m',
      minAttempts: 20,
      failureRate: 1,
      cooldown: '30s',
      maxCooldown: '5m',
      whileOpen: 'hold',
    },
    disable: { openFor: '72h', testReactivates: true },
  },
  muditapos: {
    timeout: '10s',
    success: ['200'],
    retry: { attempts: 3, first: '60s', factor: 1 },
    format: 'payload',
  },
  iletiniz: {
    timeout: '10s',
    success: ['2xx'],
    permanent: ['3xx', '4xx'],
    retry: { attempts: 5, first: '1s', factor: 2, jitter: 0.1 },
    disable: { consecutiveDead: 50 },
  },
  restomenum,
  'restomenum-legacy': { ...restomenum, retry: { attempts: 6, first: '1s', factor: 2 } },
  svix: {
    timeout: '15s',
    success: ['2xx'],
    deliveryControl: true,
    retry: { waits: ['5s', '5m', '30m', '2h', '5h', '10h', '10h'], jitter: 0.2 },
    format: 'svix',
  },
};

export function isPreset(name: string): boolean {
  return Object.hasOwn(PRESETS, name);
}
