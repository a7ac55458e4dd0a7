import type { BodyFormat } from '@/lib/base/db/generated/enums';
import type { PendingDelivery } from '@/policy/delivery';
import type { Instant } from '@/policy/time';
import type { ScriptRecord } from './scripts/shape-by-script';
import type { Exchange } from './sender';
import type { ShownResponse } from './shown-response';

export type DueDelivery = PendingDelivery & {
  id: string;
  messageId: string;
  /** With traces on: the trace that its attempts continue, and the header that this attempt is to pass on. */
  traceContext?: string | null;
  traceparent?: string;
};

export type Attempt = {
  id: string;
  format: BodyFormat;
  shownUrl: string;
  shownHeaders: Record<string, string>;
  shownResponse: ShownResponse | null;
  exchange: Exchange;
  endedAt: Instant;
  probe: boolean;
  script?: ScriptRecord;
};
