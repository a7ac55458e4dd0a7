import type { IncomingHttpHeaders } from 'node:http';
import type { Dispatcher } from 'undici';
import type { Clock } from '@/lib/base/clock';
import { Refusal } from '@/lib/base/errors';
import { answeredOutcome, type Outcome } from '@/policy/outcome';
import type { Instant } from '@/policy/time';
import { blameReceiver, Unreachable } from './failure';
import type { Connection, Pool } from './pool';

export type Exchange = {
  outcome: Outcome;
  /** When it began. */
  at: Instant;
  durationMs: number;
  /** Why no status came, for a person. */
  errorDetail: string | null;
  responseHeaders: Record<string, string> | null;
  /** The start of the body, decompressed. */
  responseHead: Buffer | null;
  /** The body went on past `responseHead`, or never ended. */
  responseCut: boolean;
};

export type CallPlan = {
  url: URL;
  request: Dispatcher.DispatchOptions;
  timeoutMs: number;
  spentMs: number;
  maxBodyBytes: number;
  atMostOnce: boolean;
  onExchange(exchange: Exchange): void;
  onFault(error: Error): void;
};

// Reading and dropping this much of a body costs less than the new socket that cutting it would need.
const DRAIN_BYTES = 64 * 1024;
// A close that crossed the request comes within a round trip. A later one means that the receiver had begun work.
const CROSSING_MS = 2000;
// A deadline that is noticed this late means that the process stood still, perhaps before the request had left.
const STALL_MS = 2000;

/** One request, from the lookup to the end of its response, under one deadline. */
export class Call implements Dispatcher.DispatchHandler {
  private readonly at: Instant;
  private readonly cancelDeadline: () => void;
  /** Null once the call has ended. */
  private connection: Connection | null = null;
  private status = 0;
  /** A 1xx has come, so the receiver has the request. */
  private acknowledged = false;
  private maxBodyBytes: number;
  private headers: Record<string, string> = {};
  private readonly chunks: Buffer[] = [];
  private bodyBytes = 0;

  constructor(
    private readonly pool: Pool,
    private readonly clock: Clock,
    private readonly plan: CallPlan,
  ) {
    this.at = clock.now() - plan.spentMs;
    this.maxBodyBytes = plan.maxBodyBytes;
    this.cancelDeadline = clock.after(plan.timeoutMs - plan.spentMs, (lateMs) => this.onDeadline(lateMs));
  }

  sendOn(connection: Connection): void {
    this.connection = connection;
    connection.interim.expect();
    connection.client.dispatch(this.plan.request, this);
  }

  abort(fault: Error): void {
    if (this.status) return this.answered(false);
    if (this.end(false)) this.plan.onFault(fault);
  }

  /** Its presence is how undici knows this kind of handler. */
  onRequestStart(): void {}

  onResponseStart(_controller: unknown, status: number, headers: IncomingHttpHeaders): void {
    this.acknowledged = true;
    if (status < 200) return;
    this.status = status;
    for (const name in headers) {
      const value = headers[name];
      if (Array.isArray(value)) headers[name] = value.join(', ');
    }
    this.headers = headers as Record<string, string>;
    // The first bytes of a compressed body may be all tables, and no text.
    if (headers['content-encoding']) this.maxBodyBytes = Math.max(this.maxBodyBytes, DRAIN_BYTES);
  }

  onResponseData(_controller: unknown, chunk: Buffer): void {
    const { maxBodyBytes } = this;
    if (this.bodyBytes < maxBodyBytes) this.chunks.push(chunk);
    this.bodyBytes += chunk.length;
    if (this.bodyBytes <= maxBodyBytes || Number(this.headers['content-length']) <= DRAIN_BYTES) return;
    this.answered(false);
  }

  onResponseEnd(): void {
    this.answered(true);
  }

  onResponseError(_controller: unknown, error: Error): void {
    const { connection, pool } = this;
    if (!connection) return;
    if (this.status) return this.answered(false);
    const failure = blameReceiver(connection.error ?? error, this.plan.url, connection.state !== 'connecting');
    if (!failure) return this.abort(error);
    const soon = this.clock.now() - this.at - this.plan.spentMs <= CROSSING_MS;
    const crossed = connection.state === 'reused' && !this.acknowledged && soon;
    if (failure.cause !== 'reset' || !crossed || this.plan.atMostOnce) return this.unreachable(failure);
    this.connection = null;
    pool.discard(connection);
    this.sendOn(pool.open(connection.origin, connection.appId, connection.tls));
  }

  private onDeadline(lateMs: number): void {
    if (this.status) return this.answered(false);
    if (lateMs > STALL_MS) return this.abort(new Refusal('process-stalled'));
    const proxyFault = this.connection?.tunnel?.blame();
    if (proxyFault) return this.abort(proxyFault);
    const awaited = this.connection?.state === 'connecting' ? `connection to ${this.plan.url.host}` : 'answer';
    this.unreachable(new Unreachable('timeout', `No ${awaited} within ${this.plan.timeoutMs / 1000} s`));
  }

  private answered(whole: boolean): void {
    if (!this.end(whole)) return;
    const { status, headers, at, bodyBytes, maxBodyBytes, plan } = this;
    plan.onExchange({
      outcome: answeredOutcome(status, headers['retry-after'], headers['webhook-delivery']),
      at,
      durationMs: this.elapsedMs(),
      errorDetail: null,
      responseHeaders: headers,
      responseHead: Buffer.concat(this.chunks, Math.min(bodyBytes, maxBodyBytes)),
      responseCut: !whole || bodyBytes > maxBodyBytes,
    });
  }

  private unreachable({ cause, message }: Unreachable): void {
    if (!this.end(false)) return;
    this.plan.onExchange({
      outcome: { kind: 'unreachable', cause },
      at: this.at,
      durationMs: this.elapsedMs(),
      errorDetail: message,
      responseHeaders: null,
      responseHead: null,
      responseCut: false,
    });
  }

  /** Held to the deadline's range, since the clock can be corrected or moved meanwhile. */
  private elapsedMs(): number {
    return Math.min(Math.max(0, this.clock.now() - this.at), this.plan.timeoutMs);
  }

  /** False if the call had already ended. */
  private end(reusable: boolean): boolean {
    const { connection } = this;
    if (!connection) return false;
    this.connection = null;
    this.cancelDeadline();
    if (reusable) this.pool.release(connection);
    else this.pool.discard(connection);
    return true;
  }
}
