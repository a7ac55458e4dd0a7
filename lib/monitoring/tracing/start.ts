import type { Context } from '@/lib/context';

/** Loads OpenTelemetry's SDK, only if traces are on. Returns the function that sends the last spans. */
export async function startTracing(ctx: Context): Promise<() => Promise<void> | undefined> {
  if (ctx.settings.tracesFault) ctx.log.warn(`Traces are off: ${ctx.settings.tracesFault}`);
  if (ctx.settings.traces) {
    const { Tracing } = await import('./spans');
    ctx.tracing = new Tracing(ctx.settings.traces, ctx.log);
  }
  return () => ctx.tracing?.stop();
}
