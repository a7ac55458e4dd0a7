import type { z } from 'zod';
import type { endpointOut, headersOut, secretOut } from '@/api/schemas/endpoint';
import type { Scope } from '@/lib/access/scope';
import type { Endpoint } from '@/lib/base/db/generated/client';
import type { Context } from '@/lib/context';
import { type DescribedEndpoint, describeEndpoints } from '@/lib/endpoints/describe-endpoints';
import { noSuchEndpoint } from '@/lib/endpoints/find-endpoint';
import { isSensitiveHeader } from '@/lib/engine/send/check-headers';
import type { EndpointSecrets } from '@/lib/engine/send/endpoint-secrets';
import { verifyingKeyOf } from '@/lib/engine/send/signing-secret';

export const ENDPOINT_PATH = '/app/{app_id}/endpoint/{endpoint_id}';

type Shown = z.input<typeof endpointOut>;

export function showDescribed(endpoint: DescribedEndpoint): Shown {
  const filterTypes = endpoint.filterTypes.length > 0 ? endpoint.filterTypes : null;
  return {
    ...endpoint,
    filterTypes,
    eventTypes: filterTypes,
    channels: endpoint.channels.length > 0 ? endpoint.channels : null,
    payloadFilterText: endpoint.payloadFilter,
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

export function showSecret(ctx: Context, { sealed }: Endpoint): z.input<typeof secretOut> {
  const { secret, retiring } = ctx.vault.open<EndpointSecrets>(sealed);
  const until = Math.max(...retiring.map((old) => old.until));
  return { key: verifyingKeyOf(secret), overlapUntil: until > ctx.clock.now() ? until : null };
}

export function showHeaders(ctx: Context, scope: Scope, { sealed }: Endpoint): z.input<typeof headersOut> {
  const { headers } = ctx.vault.open<EndpointSecrets>(sealed);
  const withheld = (name: string): boolean => scope.readOnly || isSensitiveHeader(name);
  return {
    headers: Object.fromEntries(Object.entries(headers).filter(([name]) => !withheld(name))),
    sensitive: Object.keys(headers).filter(withheld),
  };
}
