import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Tracer } from '@opentelemetry/api';
import { type ExportResult, ExportResultCode } from '@opentelemetry/core';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import {
  BasicTracerProvider,
  BatchSpanProcessor,
  ParentBasedSampler,
  type SpanExporter,
  TraceIdRatioBasedSampler,
} from '@opentelemetry/sdk-trace-node';
import { ATTR_SERVICE_NAME } from '@opentelemetry/semantic-conventions';
import type { Logger } from 'pino';
import type { TraceSettings } from '@/lib/base/trace-settings';
import { SECOND_MS } from '@/policy/time';

// With the 25 s that a worker may take, a stop still ends within Kubernetes' 30.
const LAST_EXPORT_MS = 3 * SECOND_MS;

/** The SDK says nothing when a collector is away. This logs when that begins and when it ends. */
function loggedExporter(url: string, log: Logger): SpanExporter {
  const exporter = new OTLPTraceExporter({ url });
  let failing = false;
  function note({ code, error }: ExportResult): void {
    const failed = code !== ExportResultCode.SUCCESS;
    if (failed === failing) return;
    failing = failed;
    if (failed) log.warn({ err: error }, 'The collector takes no spans. They are dropped until it does.');
    else log.info('The collector takes spans again');
  }
  return {
    export: (spans, done) => exporter.export(spans, (result) => (note(result), done(result))),
    shutdown: () => exporter.shutdown(),
  };
}

/**
 * The provider is never registered. So there is no context manager, whose async hooks slow every promise, and Next,
 * which asks the global API for a tracer, gets none.
 */
export function openTracer(
  { url, ratio, parentBased }: TraceSettings,
  log: Logger,
): { tracer: Tracer; stop(): Promise<void> } {
  const root = new TraceIdRatioBasedSampler(ratio);
  const own = resourceFromAttributes({
    [ATTR_SERVICE_NAME]: 'teslim',
    'host.name': hostname(),
    'process.pid': process.pid,
  });
  const provider = new BasicTracerProvider({
    resource: defaultResource()
      .merge(own)
      .merge(detectResources({ detectors: [envDetector] })),
    sampler: parentBased ? new ParentBasedSampler({ root }) : root,
    spanProcessors: [new BatchSpanProcessor(loggedExporter(url, log))],
  });
  return {
    tracer: provider.getTracer('teslim'),
    async stop() {
      // A failure has been logged.
      await Promise.race([provider.shutdown().catch(() => {}), sleep(LAST_EXPORT_MS, null, { ref: false })]);
    },
  };
}
