import { packId } from '@/lib/base/ids';
import type { Attempt, DueDelivery } from '@/lib/engine/send/attempt';
import { ATTEMPT_FIELDS, type AttemptColumns } from '@/lib/engine/state/finish-deliveries';
import { splitRequest, type Templates } from './request-template';

type Sent = { appId: string; endpointId: string; delivery: DueDelivery };

/** Whether its attempt fits in the delivery's own row, which spares the usual delivery a row and two indexes. */
export function isPlainSuccess<Move extends Sent & { next: { status: string }; attempt?: Attempt }>(
  move: Move,
): move is Move & { attempt: Attempt } {
  const { delivery, next, attempt } = move;
  return next.status === 'succeeded' && delivery.attemptCount === 0 && attempt?.exchange.errorDetail === null;
}

export function attemptColumns(
  { appId, endpointId, delivery }: Sent,
  attempt: Attempt,
  templates: Templates,
): AttemptColumns {
  const { at, durationMs } = attempt.exchange;
  const { id: deliveryId, messageId, eventType } = delivery;
  const { template, headerValues } = splitRequest(
    { url: attempt.shownUrl, format: attempt.format, headers: attempt.shownHeaders },
    { messageId, eventType, deliveryId, number: delivery.attemptCount + 1, at },
  );
  const response = attempt.shownResponse;
  return {
    attemptId: packId('atmpt', attempt.id),
    at,
    ms: durationMs,
    template: templates.add(appId, endpointId, template),
    headerValues,
    received: response?.headers,
    head: response?.head.toString('base64'),
    cut: response?.cut ?? false,
  };
}

/** A row for `insertAttemptsSql`. */
export function separateRow(sent: Sent, attempt: Attempt, succeeded: boolean, templates: Templates): object {
  const { outcome, errorDetail } = attempt.exchange;
  const answered = outcome.kind === 'answered';
  return Object.assign(attemptColumns(sent, attempt, templates), {
    appId: sent.appId,
    endpointId: sent.endpointId,
    deliveryId: packId('dlv', sent.delivery.id),
    number: sent.delivery.attemptCount + 1,
    succeeded,
    status: answered ? outcome.status : undefined,
    error: answered ? (outcome.unreadable ? 'unreadable' : undefined) : outcome.cause,
    detail: attempt.script?.errorDetail ?? errorDetail ?? undefined,
  });
}

/** A statement that inserts the encoded attempts in `parameter`. */
export const insertAttemptsSql = (parameter: string): string => `
  insert into teslim.separate_attempt (app_id, endpoint_id, delivery_id, id, number, at, duration_ms, succeeded,
    template_id, header_values, status_code, error, error_detail, response_headers, response_head, response_cut)
  select "appId", "endpointId", "deliveryId", "attemptId", number, to_timestamp(at / 1000), ms, succeeded,
    template, "headerValues", status, error, detail, received, decode(head, 'base64'), cut
  from json_to_recordset(${parameter}::json) as attempt("appId" text, "endpointId" text, "deliveryId" uuid,
    number int, succeeded boolean, status int, error text, detail text, ${ATTEMPT_FIELDS})`;
