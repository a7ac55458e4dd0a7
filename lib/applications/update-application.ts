import { isDeepStrictEqual } from 'node:util';
import { refuseGuest, requireOperator } from '@/lib/access/caller';
import { lockApplication } from '@/lib/access/find-application';
import type { Scope } from '@/lib/access/scope';
import { requireSection } from '@/lib/access/sections';
import { noteUnchanged } from '@/lib/audit/trail';
import type { Transaction } from '@/lib/base/db/database';
import type { Application } from '@/lib/base/db/generated/client';
import { withUid } from '@/lib/base/db/uid';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import type { EndpointSecrets } from '@/lib/engine/send/endpoint-secrets';
import { lockLanes } from '@/lib/engine/state/lock';
import { wakeLanesUnder } from '@/lib/engine/state/wake';
import { holdPolicy } from '@/lib/policies/hold-policy';
import { SECTION_OF_FIELD } from '@/policy/sections';
import { checkContacts } from './check-contacts';
import { type ApplicationFields, noteApplication } from './create-application';

async function requireHttps({ vault }: Context, { prisma }: Transaction, appId: string): Promise<void> {
  const select = { url: true, sealed: true };
  const endpoints = await prisma.endpoint.findMany({ where: { appId, deletedAt: null }, select });
  const urls = endpoints.flatMap(({ url, sealed }) => [url, vault.open<EndpointSecrets>(sealed).oauth?.tokenUrl]);
  const plain = urls.find((url) => url?.startsWith('http:'));
  if (plain) throw new Refusal('has-http-endpoint', { url: plain }).at('environment');
}

/** Changes the fields that are given. A guest may change none. */
export function updateApplication(
  ctx: Context,
  scope: Scope,
  fields: Partial<ApplicationFields>,
): Promise<Application> {
  return ctx.db.transaction(async (tx) => {
    refuseGuest(scope.caller);
    const app = await lockApplication(tx, scope.app.id);
    const changed = (Object.keys(fields) as (keyof ApplicationFields)[]).filter(
      (field) => fields[field] !== undefined && !isDeepStrictEqual(fields[field], app[field]),
    );
    noteUnchanged(ctx);
    if (changed.length === 0) return app;
    for (const field of changed) {
      const section = SECTION_OF_FIELD[field];
      if (section) await requireSection({ db: tx }, scope.caller, section);
      else requireOperator(scope.caller, field);
    }
    if (fields.contactEmails) await checkContacts(ctx, tx, { ...scope, app }, fields.contactEmails);
    if (fields.policy) await holdPolicy(tx.prisma, fields.policy);
    if (fields.environment === 'production') await requireHttps(ctx, tx, app.id);

    if (changed.includes('name')) {
      // A lane that falls ill copies the name, for the overview's order.
      const endpoints = await tx.prisma.endpoint.findMany({
        where: { appId: app.id, deletedAt: null },
        select: { appId: true, id: true },
      });
      await lockLanes(tx.sql, endpoints);
    }

    const now = new Date(ctx.clock.now());
    const data = { ...fields, updatedAt: now, policySince: changed.includes('policy') ? now : undefined };
    const updated = await withUid('application', fields.uid, () =>
      tx.prisma.application.update({ where: { id: app.id }, data }),
    );
    if (changed.includes('policy') || changed.includes('throttleRate')) await wakeLanesUnder(tx.sql, { appId: app.id });
    noteApplication(ctx, app, updated);
    return updated;
  });
}
