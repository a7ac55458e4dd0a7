import type { Endpoint } from '@/lib/base/db/generated/client';
import type { Context } from '@/lib/context';
import type { EndpointSecrets, ExtraSignature } from '@/lib/engine/send/endpoint-secrets';
import { schemeOf, type SigningScheme } from '@/lib/engine/send/signing-secret';
import { policyOf, type PolicyRef, policyRefSql } from '@/lib/engine/state/find-policy';
import { type EndpointKey, keyColumns, laneSql } from '@/lib/engine/state/lock';
import { limitOf } from '@/policy/concurrency';
import { describeHealth, type Health, type HealthDescription } from '@/policy/health';
import type { Policy } from '@/policy/schema';
import { noSuchEndpoint } from './find-endpoint';

export type DescribedEndpoint = Endpoint & {
  health: HealthDescription & { concurrency: number };
  paused: boolean;
  signing: SigningScheme;
  forwardTrace: boolean;
  scripted: boolean;
  extraSignature: ExtraSignature | null;
};

const READ_HEALTH = `
  select endpoint.id, lane.health, ${policyRefSql('app', 'endpoint')} as policy
  from unnest($1::text[], $2::text[]) as asked(app_id, id), ${laneSql('asked.app_id', 'asked.id', '$1')}`;

export type Lane = { id: string; health: Health; policy: Policy };

async function readLanes(ctx: Context, endpoints: EndpointKey[]): Promise<Lane[]> {
  if (endpoints.length === 0) return [];
  const rows = await ctx.db.sql<{ id: string; health: Health; policy: PolicyRef }>(READ_HEALTH, keyColumns(endpoints));
  return rows.map((row) => ({ ...row, policy: policyOf(row.policy) }));
}

export async function readLane(ctx: Context, endpoint: EndpointKey): Promise<Lane> {
  const [lane] = await readLanes(ctx, [endpoint]);
  if (!lane) throw noSuchEndpoint(endpoint.id);
  return lane;
}

export function describeEndpoint(ctx: Context, endpoint: Endpoint, { policy, health }: Lane): DescribedEndpoint {
  const {
    secret,
    transformation,
    extraSignature,
    forwardTrace = false,
  } = ctx.vault.open<EndpointSecrets>(endpoint.sealed);
  const described = { ...describeHealth(policy, health), concurrency: limitOf(policy, health, endpoint) };
  return {
    ...endpoint,
    health: described,
    paused: health.pausedAt !== null,
    scripted: transformation?.enabled === true,
    signing: schemeOf(secret),
    extraSignature,
    forwardTrace,
  };
}

/** Each of an application's endpoints with its health under its policy. One that has just been deleted is left out. */
export async function describeEndpoints(ctx: Context, endpoints: Endpoint[]): Promise<DescribedEndpoint[]> {
  const lanes = await readLanes(ctx, endpoints);
  return endpoints.flatMap((endpoint) => {
    const lane = lanes.find(({ id }) => id === endpoint.id);
    return lane ? describeEndpoint(ctx, endpoint, lane) : [];
  });
}
