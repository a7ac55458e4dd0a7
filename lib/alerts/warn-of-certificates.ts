import { AT_PLACES, PLACE, type Placed, placesOf } from '@/lib/base/db/across-shards';
import { inShard } from '@/lib/base/db/shards';
import type { Context } from '@/lib/context';
import { raiseAlerts } from '@/lib/engine/state/raise-alerts';
import { upkeepShards } from '@/lib/base/db/chore';
import { CERTIFICATE_WARNING_MS } from '@/policy/credentials';

// What does not fit waits a minute for the next run.
const LOCK_DUE = `
  select ${PLACE}, endpoint_id as "endpointId", subject, expires_at as "expiresAt" from teslim.certificate_expiry
  where not warned and expires_at <= $1 and ${inShard('$2')} order by expires_at limit 1000 for update skip locked`;

const NOTE_WARNED = `update teslim.certificate_expiry set warned = true where ${AT_PLACES}`;

type Due = Placed & { endpointId: string; subject: string; expiresAt: Date };

function warnInShard({ db, clock }: Context, appIds: string[]): Promise<void> {
  const now = clock.now();
  return db.sqlTransaction(async (sql) => {
    const due = await sql<Due>(LOCK_DUE, [new Date(now + CERTIFICATE_WARNING_MS), appIds]);
    if (due.length > 0) await sql(NOTE_WARNED, placesOf(due));
    const alerts = due.map(({ appId, endpointId, subject, expiresAt }) => ({
      appId,
      facts: { trigger: 'certificate' as const, endpointId, subject, expiresAt: expiresAt.getTime() },
    }));
    await raiseAlerts(sql, alerts, now);
  });
}

/** Raises one alert for each certificate that has come near its expiry. */
export async function warnOfCertificates(ctx: Context): Promise<void> {
  await upkeepShards(ctx, (appIds) => warnInShard(ctx, appIds));
}
