import type { Endpoint } from '@/lib/base/db/generated/client';
import type { Context } from '@/lib/context';
import type { EndpointSecrets, ExtraSignature } from '@/lib/engine/send/endpoint-secrets';
import { policyOf, type PolicyRef, policyRefSql } from '@/lib/engine/state/find-policy';
import { limitOf } from '@/policy/concurrency';
import { describeHealth, type Health, type HealthDescription } from '@/policy/health';
import type { Policy } from '@/policy/schema';
import { noSuchEndpoint } from './find-endpoint';

export type DescribedEndpoint = Endpoint & {
  health: HealthDescription & { concurrency: number };
  paused: boolean;
  extraSignature: ExtraSignature | null;
};

const READ_HEALTH = `
  select e.id, l.health, ${policyRefSql('a', 'e')} as policy
  from teslim.endpoint e join teslim.lane l on l.endpoint_id = e.id join teslim.application a on a.id = e.app_id
  where e.id = any($1::text[])`;

export type Lane = { id: string; health: Health; policy: Policy };

async function readLanes(ctx: Context, ids: string[]): Promise<Lane[]> {
  const rows = await ctx.db.sql<{ id: string; health: Health; policy: PolicyRef }>(READ_HEALTH, [ids]);
  return rows.map((row) => ({ ...row, policy: policyOf(row.policy) }));
}

export async function readLane(ctx: Context, endpointId: string): Promise<Lane> {
  const [lane] = await readLanes(ctx, [endpointId]);
  if (!lane) throw noSuchEndpoint(endpointId);
  return lane;
}

export function describeEndpoint(ctx: Context, endpoint: Endpoint, { policy, health }: Lane): DescribedEndpoint {
  const { extraSignature } = ctx.vault.open<EndpointSecrets>(endpoint.sealed);
  const described = { ...describeHealth(policy, health), concurrency: limitOf(policy, health, endpoint) };
  return { ...endpoint, health: described, paused: health.pausedAt !== null, extraSignature };
}

/** Each endpoint with its health under its policy. One that has just been deleted is left out. */
export async function describeEndpoints(ctx: Context, endpoints: Endpoint[]): Promise<DescribedEndpoint[]> {
  const lanes = await readLanes(
    ctx,
    endpoints.map(({ id }) => id),
  );
  return endpoints.flatMap((endpoint) => {
    const lane = lanes.find(({ id }) => id === endpoint.id);
    return lane ? describeEndpoint(ctx, endpoint, lane) : [];
  });
}
