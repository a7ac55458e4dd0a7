import type { z } from 'zod';
import type { endpointOut } from '@/api/schemas/endpoint';
import type { Endpoint } from '@/lib/base/db/generated/client';
import type { Context } from '@/lib/context';
import { type DescribedEndpoint, describeEndpoints } from '@/lib/endpoints/describe-endpoints';
import { noSuchEndpoint } from '@/lib/endpoints/find-endpoint';

export const ENDPOINT_PATH = '/app/{app_id}/endpoint/{endpoint_id}';

type Shown = z.input<typeof endpointOut>;

export function showDescribed(endpoint: DescribedEndpoint): Shown {
  const filterTypes = endpoint.filterTypes.length > 0 ? endpoint.filterTypes : null;
  return {
    ...endpoint,
    filterTypes,
    eventTypes: filterTypes,
    channels: endpoint.channels.length > 0 ? endpoint.channels : null,
    metadata: endpoint.metadata as Record<string, string>,
    disabled: endpoint.health.state === 'disabled',
    rateLimit: endpoint.throttleRate,
    version: 1,
  };
}

export async function showEndpoints(ctx: Context, endpoints: Endpoint[]): Promise<Shown[]> {
  return (await describeEndpoints(ctx, endpoints)).map(showDescribed);
}

export async function showEndpoint(ctx: Context, endpoint: Endpoint): Promise<Shown> {
  const [shown] = await showEndpoints(ctx, [endpoint]);
  if (!shown) throw noSuchEndpoint(endpoint.id);
  return shown;
}
