import { inShard } from '@/lib/base/db/shards';
import type { Context } from '@/lib/context';
import type { HeldLane } from './held-lane';

/**
 * A statement that reads deliveries, and its values, of which the last is its `appIds`. With traces on, each row gets its
 * message's `traceContext` too. Unless it reads for one lane, its rows must have an `endpointId`.
 */
export function withTraces(
  { tracing }: Context,
  lanes: HeldLane | HeldLane[],
  query: string,
  values: unknown[],
): [query: string, values: unknown[]] {
  if (!tracing) return [query, values];
  const parameter = `$${values.length + 1}`;
  const [appId, value] = Array.isArray(lanes)
    ? [
        `${parameter}::jsonb ->> found."endpointId"`,
        JSON.stringify(Object.fromEntries(lanes.map((lane) => [lane.endpointId, lane.appId]))),
      ]
    : [parameter, lanes.appId];
  const traced = `
    select found.*, (
      select trace_context from teslim.message where app_id = ${appId} and id = found."messageId" and ${inShard(`$${values.length}`)}
    ) as "traceContext"
    from (${query}) as found`;
  return [traced, [...values, value]];
}
