import { hashToken } from '@/lib/access/bearer-token';
import type { Sql, Transaction } from '@/lib/base/db/database';
import type { AlertChannel } from '@/lib/base/db/generated/client';
import { newId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import { type Audience, DEFAULT_MAIL_TRIGGERS, defaultRecipients } from '@/policy/alerts/audience';
import { FRESH_PACE } from '@/policy/alerts/pace';
import type { Destination } from './destination';

/** The columns of an `Audience`, for the application `app`. */
export const AUDIENCE_COLUMNS = `
  app.contact_emails as "contactEmails", (
    select coalesce(json_agg(triggers), '[]') from teslim.alert_channel
    where app_id = app.id and recipient is null and refused_at is null
  ) as channels, array(
    select (select email from teslim.account where id = member.user_id) from teslim.member
    where app_id = app.id and not read_only
  ) as developers`;

const READ_AUDIENCES = `
  select app.id, app.language, ${AUDIENCE_COLUMNS} from teslim.application app where id = any($1::text[]) and deleted_at is null`;

function readAudiences(sql: Sql, appIds: string[]): Promise<(Audience & { id: string; language: string })[]> {
  return sql(READ_AUDIENCES, [appIds]);
}

/** Gives everyone who gets these applications' default mail a channel of their own. Returns their `recipient`s by application. */
export async function addDefaultMail(ctx: Context, tx: Transaction, appIds: string[]): Promise<Map<string, string[]>> {
  if (!ctx.settings.smtpUrl || appIds.length === 0) return new Map();
  const now = ctx.clock.now();
  const apps = (await readAudiences(tx.sql, appIds)).map((app) => ({ ...app, addresses: defaultRecipients(app) }));
  await tx.prisma.alertChannel.createMany({
    skipDuplicates: true,
    data: apps.flatMap(({ id: appId, language, addresses }) =>
      addresses.map((address) => ({
        id: newId('ach', now),
        appId,
        recipient: hashToken(address),
        kind: 'email' as const,
        sealed: ctx.vault.seal({ kind: 'email', address } satisfies Destination),
        language,
        triggers: DEFAULT_MAIL_TRIGGERS,
        pace: FRESH_PACE,
        createdAt: new Date(now),
      })),
    ),
  });
  return new Map(apps.map(({ id, addresses }) => [id, addresses.map(hashToken)]));
}

/** A default mail's channel in its application's present language. Null once its recipient is neither developer nor contact. */
export async function asItIsNow(ctx: Context, channel: AlertChannel): Promise<AlertChannel | null> {
  if (!channel.appId || !channel.recipient) return channel;
  const [app] = await readAudiences(ctx.db.sql, [channel.appId]);
  // A channel that was added meanwhile was not given what waits here.
  const addresses = app ? defaultRecipients({ ...app, channels: [] }) : [];
  return app && addresses.map(hashToken).includes(channel.recipient) ? { ...channel, language: app.language } : null;
}
