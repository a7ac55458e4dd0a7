import type { Attempt, Delivery } from '@/lib/deliveries/read-rows';

/** Svix's statuses, in the order of their numbers. */
export const SVIX_STATUSES = ['success', 'pending', 'fail', 'sending', 'canceled'] as const;

export type StatusText = (typeof SVIX_STATUSES)[number];
type Facts = Pick<Delivery, 'status' | 'reason' | 'attemptCount'>;

export type SvixStatus = { status: number; statusText: StatusText };

function svixStatus(statusText: StatusText): SvixStatus {
  return { status: SVIX_STATUSES.indexOf(statusText), statusText };
}

/** Unless `expanded`, only the first three statuses are used. */
export function svixStatusOf({ status, reason, attemptCount }: Facts, expanded = true): SvixStatus {
  if (status === 'succeeded') return svixStatus('success');
  if (status === 'pending') return svixStatus(expanded && attemptCount > 0 ? 'sending' : 'pending');
  return svixStatus(expanded && status === 'dead' && reason === 'cancelled' ? 'canceled' : 'fail');
}

/** The expanded status of the delivery `d`, for filters and counts. */
export const SVIX_STATUS_SQL = `case
  when d.status = 'succeeded' then 'success'
  when d.status = 'pending' then case when d.attempt_count > 0 then 'sending' else 'pending' end
  when d.status = 'dead' and d.reason = 'cancelled' then 'canceled'
  else 'fail' end`;

/** An attempt is recorded when it ends, so none is pending or sending. */
export function attemptStatusOf({ succeeded, error }: Pick<Attempt, 'succeeded' | 'error'>): SvixStatus {
  return svixStatus(succeeded ? 'success' : error === 'script-cancelled' ? 'canceled' : 'fail');
}

/** The same, of the attempt `a`. */
export const ATTEMPT_STATUS_SQL = `case when a.succeeded then 'success' when a.error = 'script-cancelled' then 'canceled' else 'fail' end`;
