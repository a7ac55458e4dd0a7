import type { Context } from '@/lib/context';
import type { Endpoint } from '@/lib/db/generated/client';
import { policyOf, type PolicyRef, policyRefSql } from '@/lib/policies/find-policy';
import type { EndpointSecrets, ExtraSignature } from '@/lib/secrets/endpoint-secrets';
import { describeHealth, type Health, type HealthDescription } from '@/policy/health';

export type DescribedEndpoint = Endpoint & {
  health: HealthDescription;
  paused: boolean;
  extraSignature: ExtraSignature | null;
};

const READ_HEALTH = `
  select e.id, l.health, ${policyRefSql('a', 'e')} as policy
  from teslim.endpoint e join teslim.lane l on l.endpoint_id = e.id join teslim.application a on a.id = e.app_id
  where e.id = any($1::text[])`;

/** Each endpoint with its health under its policy. One that has just been deleted is left out. */
export async function describeEndpoints(ctx: Context, endpoints: Endpoint[]): Promise<DescribedEndpoint[]> {
  const ids = endpoints.map(({ id }) => id);
  const lanes = await ctx.db.sql<{ id: string; health: Health; policy: PolicyRef }>(READ_HEALTH, [ids]);
  return endpoints.flatMap((endpoint) => {
    const lane = lanes.find(({ id }) => id === endpoint.id);
    if (!lane) return [];
    const health = describeHealth(policyOf(lane.policy), lane.health);
    const { extraSignature } = ctx.vault.open<EndpointSecrets>(endpoint.sealed);
    return { ...endpoint, health, paused: lane.health.pausedAt !== null, extraSignature };
  });
}
