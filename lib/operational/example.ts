import { isNoticeType } from '@/policy/notices';
import type { OperationalType } from '@/policy/operational';
import type { Instant } from '@/policy/time';

const APP = { appId: 'app_example', appUid: 'example' };
const ENDPOINT = { ...APP, endpointId: 'ep_example', endpointUid: null };

function dataOf(type: OperationalType, at: string): object {
  if (type === 'delivery.throttled') return { ...APP, capClass: 'standard', capCount: 1320, limit: 120 };
  if (isNoticeType(type)) {
    const about = { ...ENDPOINT, endpoint: { id: ENDPOINT.endpointId, url: 'https://example.com/webhooks' } };
    const lastError = { result: '502', detail: null };
    if (type === 'delivery.restored') return { ...about, since: at, missed: 0 };
    if (type === 'delivery.disabled') return { ...about, cause: 'open-too-long', lastError };
    return { ...about, cause: 'failure-rate', lastError, nextProbeAt: at, disablesAt: null };
  }
  if (type === 'endpoint.disabled') return { ...ENDPOINT, failSince: at, trigger: 'automatic' };
  if (type.startsWith('endpoint.')) return ENDPOINT;
  const responseStatusCode = type === 'message.attempt.recovered' ? 200 : 502;
  const lastAttempt = { id: 'atmpt_example', responseStatusCode, timestamp: at };
  return { ...APP, endpointId: ENDPOINT.endpointId, msgId: '0'.repeat(32), msgEventId: null, lastAttempt };
}

/** The body of a test, in the shape of a real event. */
export function exampleEvent(type: OperationalType, now: Instant): string {
  return JSON.stringify({ type, data: dataOf(type, new Date(now).toISOString()) });
}
