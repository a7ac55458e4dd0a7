import {
  type Attributes,
  type Context as Parent,
  defaultTextMapGetter,
  defaultTextMapSetter,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  SpanStatusCode,
  trace,
  type Tracer,
} from '@opentelemetry/api';
import { W3CTraceContextPropagator } from '@opentelemetry/core';
import {
  ATTR_ERROR_TYPE,
  ATTR_HTTP_REQUEST_METHOD,
  ATTR_HTTP_REQUEST_RESEND_COUNT,
  ATTR_HTTP_RESPONSE_STATUS_CODE,
  ATTR_HTTP_ROUTE,
  ATTR_SERVER_ADDRESS,
  ATTR_SERVER_PORT,
  ATTR_URL_FULL,
  ATTR_URL_PATH,
  ATTR_URL_SCHEME,
} from '@opentelemetry/semantic-conventions';
import type { Logger } from 'pino';
import { isPassingFault } from '@/lib/base/db/faults';
import { Refusal } from '@/lib/base/errors';
import type { TraceSettings } from '@/lib/base/trace-settings';
import type { Attempt, DueDelivery } from '@/lib/engine/send/attempt';
import type { Target } from '@/lib/engine/send/build-request';
import { isCancel, resultOf } from '@/policy/outcome';
import { openTracer } from './provider';

// A trace's context travels as text: a W3C `traceparent`, then a space and any `tracestate`. Each span is given its
// parent by hand. No error's own words go into one, since they can quote a URL, a response or a row.

type Carrier = { traceparent?: string; tracestate?: string };

const propagator = new W3CTraceContextPropagator();

const extract = (carrier: Carrier): Parent => propagator.extract(ROOT_CONTEXT, carrier, defaultTextMapGetter);
const under = (span: Span): Parent => trace.setSpan(ROOT_CONTEXT, span);

function inject(span: Span): Carrier {
  const carrier: Carrier = {};
  propagator.inject(under(span), carrier, defaultTextMapSetter);
  return carrier;
}

function contextOf(span: Span): string {
  const { traceparent = '', tracestate } = inject(span);
  return tracestate ? `${traceparent} ${tracestate}` : traceparent;
}

function parentOf(context: string | null | undefined): Parent {
  if (!context) return ROOT_CONTEXT;
  const space = context.indexOf(' ');
  if (space < 0) return extract({ traceparent: context });
  return extract({ traceparent: context.slice(0, space), tracestate: context.slice(space + 1) });
}

function fail(span: Span, type: string): void {
  span.setAttribute(ATTR_ERROR_TYPE, type).setStatus({ code: SpanStatusCode.ERROR });
}

function faultOf(error: unknown): string {
  if (error instanceof Refusal) return error.reason;
  return isPassingFault(error) ? 'database-away' : 'internal';
}

// The conventions for messaging are not yet stable, and their package asks that such names be copied.
function messaging(operation: 'create' | 'send' | 'process', eventType?: string, messageId?: string): Attributes {
  return {
    'messaging.system': 'teslim',
    'messaging.operation.name': operation,
    'messaging.operation.type': operation,
    'messaging.destination.name': eventType,
    'messaging.message.id': messageId,
  };
}

/** A URL's path can be a secret as well as its query, so only the origin is given. */
function describeRequest(span: Span, { shownUrl, script, exchange: { outcome } }: Attempt, earlier: number): void {
  const { origin, hostname, port, protocol } = new URL(shownUrl);
  span.setAttributes({
    'teslim.scripted': script?.sealed ? true : undefined,
    [ATTR_URL_FULL]: `${origin}/`,
    [ATTR_SERVER_ADDRESS]: hostname.replace(/^\[|\]$/g, ''),
    [ATTR_SERVER_PORT]: Number(port || (protocol === 'https:' ? 443 : 80)),
    [ATTR_HTTP_REQUEST_RESEND_COUNT]: earlier || undefined,
    [ATTR_HTTP_RESPONSE_STATUS_CODE]: outcome.kind === 'answered' ? outcome.status : undefined,
  });
}

/** A span that ends when its work does. Nothing waits for it. */
export type OpenSpan<Result> = { endWith(work: Promise<Result>): void };

/** `ending` lists those of the spans that are to end. One that is left out is never sent. */
function openSpans<Result>(spans: Span[], ending: (result: Result) => Span[]): OpenSpan<Result> {
  function failAll(error: unknown): Span[] {
    for (const span of spans) fail(span, faultOf(error));
    return spans;
  }
  return {
    endWith(work) {
      void work
        .then(ending)
        .catch(failAll)
        .then((ended) => ended.forEach((span) => span.end()));
    },
  };
}

type Published = { id: string; appId: string } | { error: unknown };

export class Tracing {
  private readonly tracer: Tracer;
  /** Sends the spans that are left. */
  readonly stop: () => Promise<void>;

  constructor(settings: TraceSettings, log: Logger) {
    ({ tracer: this.tracer, stop: this.stop } = openTracer(settings, log));
  }

  /** A publisher's POST to the API. */
  startRequest(route: string, path: string, headers: Carrier): { context: string; end(status: number): void } {
    const attributes = {
      [ATTR_HTTP_REQUEST_METHOD]: 'POST',
      [ATTR_HTTP_ROUTE]: route,
      [ATTR_URL_PATH]: path,
      [ATTR_URL_SCHEME]: 'http',
    };
    const span = this.tracer.startSpan(`POST ${route}`, { kind: SpanKind.SERVER, attributes }, extract(headers));
    return {
      context: contextOf(span),
      end(status) {
        if (status >= 500) fail(span, String(status));
        span.setAttribute(ATTR_HTTP_RESPONSE_STATUS_CODE, status).end();
      },
    };
  }

  /** Storing one message or, without an `eventType`, a batch. `context` is stored with each. */
  startPublish(parent: string | undefined, eventType?: string): OpenSpan<Published[]> & { context: string } {
    const options = { kind: SpanKind.PRODUCER, attributes: messaging('send', eventType) };
    const span = this.tracer.startSpan(eventType ? `send ${eventType}` : 'send', options, parentOf(parent));
    const open = openSpans<Published[]>([span], (rows) => {
      const [first] = rows;
      if (!eventType) span.setAttribute('messaging.batch.message_count', rows.length);
      else if (first && 'id' in first)
        span.setAttributes({ 'messaging.message.id': first.id, 'teslim.app.id': first.appId });
      return [span];
    });
    return { ...open, context: contextOf(span) };
  }

  /** Begins the trace of a message that came from SQL, and returns the context to store. */
  createMessage({ app, eventType, id }: { app: string; eventType: string; id?: string | null }): string {
    const attributes = { ...messaging('create', eventType, id ?? undefined), 'teslim.app.id': app };
    const span = this.tracer.startSpan(`create ${eventType}`, { kind: SpanKind.PRODUCER, attributes }, ROOT_CONTEXT);
    span.end();
    return contextOf(span);
  }

  /** One attempt, under its delivery's `traceContext`. It gives the delivery the `traceparent` to send, if one may go. */
  startAttempt(
    { appId, endpointId }: { appId: string; endpointId: string },
    { secrets }: Target,
    delivery: DueDelivery,
  ): OpenSpan<Attempt> | undefined {
    const { eventType, attemptCount } = delivery;
    const parent = parentOf(delivery.traceContext);
    const span = this.tracer.startSpan(`process ${eventType}`, { kind: SpanKind.CONSUMER }, parent);
    const request = span.isRecording() && this.tracer.startSpan('POST', { kind: SpanKind.CLIENT }, under(span));
    if (secrets.forwardTrace) delivery.traceparent = inject(request || span).traceparent;
    if (!request) return undefined;

    request.setAttribute(ATTR_HTTP_REQUEST_METHOD, 'POST');
    span.setAttributes({
      ...messaging('process', eventType, delivery.messageId),
      'messaging.destination.subscription.name': endpointId,
      'teslim.app.id': appId,
      'teslim.delivery.id': delivery.id,
      'teslim.delivery.kind': delivery.kind,
      'teslim.attempt.number': attemptCount + 1,
    });
    return openSpans([request, span], (attempt) => {
      const { outcome } = attempt.exchange;
      const unsent = outcome.kind === 'unreachable' && (outcome.cause === 'script' || isCancel(outcome));
      const spans = unsent ? [span] : [request, span];
      describeRequest(request, attempt, attemptCount);
      const failed = outcome.kind === 'answered' ? outcome.status >= 400 : !isCancel(outcome);
      if (failed) for (const each of spans) fail(each, resultOf(outcome));
      return spans;
    });
  }
}
