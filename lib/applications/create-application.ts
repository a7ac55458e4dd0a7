import { changesBetween, noteAudit } from '@/lib/audit/trail';
import type { Application, Environment, Prisma } from '@/lib/base/db/generated/client';
import { withUid } from '@/lib/base/db/uid';
import { newId } from '@/lib/base/ids';
import type { Context } from '@/lib/context';
import { holdPolicy } from '@/lib/policies/hold-policy';

export type ApplicationFields = {
  /** Only an import gives one: the id that it had in Svix. */
  id?: string;
  name: string;
  uid?: string | null;
  metadata?: Record<string, string>;
  throttleRate?: number | null;
  policy?: string;
  environment?: Environment;
  contactEmails?: string[];
  language?: string;
};

const SHOWN = ['name', 'uid', 'throttleRate', 'policy', 'environment', 'contactEmails', 'language'];

/** Its developers may read that it changed, whoever changed it. `before` is null for a new one. */
export function noteApplication(ctx: Context, before: Application | null, after: Application): void {
  const changes = changesBetween(before, after, SHOWN, ['metadata']);
  noteAudit(ctx, { appId: after.id, targetId: after.id, readers: 'all', changes, created: before ? undefined : true });
}

export function defaultEnvironment({ local }: Context['settings']): Environment {
  return local ? 'sandbox' : 'production';
}

/** For a caller that has a transaction open. */
export async function insertApplication(
  { clock, settings }: Context,
  prisma: Prisma.TransactionClient,
  { policy = settings.defaultPolicy, environment = defaultEnvironment(settings), ...fields }: ApplicationFields,
): Promise<Application> {
  await holdPolicy(prisma, policy);
  const now = new Date(clock.now());
  const times = { policySince: now, createdAt: now, updatedAt: now };
  const data = { ...fields, ...times, id: fields.id ?? newId('app', now.getTime()), policy, environment };
  return withUid('application', fields.uid, () => prisma.application.create({ data }));
}

export function createApplication(ctx: Context, fields: ApplicationFields): Promise<Application> {
  return ctx.db.transaction(async ({ prisma }) => {
    const app = await insertApplication(ctx, prisma, fields);
    noteApplication(ctx, null, app);
    return app;
  });
}
