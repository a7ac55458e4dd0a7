import type { Context } from '@/lib/context';
import { raiseAlerts } from '@/lib/engine/state/raise-alerts';
import { CERTIFICATE_WARNING_MS } from '@/policy/credentials';

// What does not fit waits a minute for the next run.
const TAKE_DUE = `
  update teslim.certificate_expiry set warned = true where ctid = any(array(
    select ctid from teslim.certificate_expiry where not warned and expires_at <= $1
    order by expires_at limit 1000 for update skip locked))
  returning app_id as "appId", endpoint_id as "endpointId", subject, expires_at as "expiresAt"`;

type Due = { appId: string; endpointId: string; subject: string; expiresAt: Date };

/** Raises one alert for each certificate that has come near its expiry. */
export async function warnOfCertificates({ db, clock }: Context): Promise<void> {
  const now = clock.now();
  await db.sqlTransaction(async (sql) => {
    const due = await sql<Due>(TAKE_DUE, [new Date(now + CERTIFICATE_WARNING_MS)]);
    const alerts = due.map(({ appId, endpointId, subject, expiresAt }) => ({
      appId,
      facts: { trigger: 'certificate' as const, endpointId, subject, expiresAt: expiresAt.getTime() },
    }));
    await raiseAlerts(sql, alerts, now);
  });
}
