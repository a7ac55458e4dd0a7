import { isDeepStrictEqual } from 'node:util';
import { lockApplication } from '@/lib/access/find-application';
import type { Scope } from '@/lib/access/scope';
import { noteUnchanged } from '@/lib/audit/trail';
import type { Transaction } from '@/lib/base/db/database';
import type { Application, Endpoint } from '@/lib/base/db/generated/client';
import { withUid } from '@/lib/base/db/uid';
import type { Context } from '@/lib/context';
import type { EndpointSecrets } from '@/lib/engine/send/endpoint-secrets';
import { lockLane } from '@/lib/engine/state/lock';
import { addEvents, editEvents } from '@/lib/engine/state/operational-events';
import { wakeLanes } from '@/lib/engine/state/wake';
import type { Instant } from '@/policy/time';
import type { EndpointSettings } from './fields';
import { noSuchEndpoint } from './find-endpoint';
import { refuseHeaderClash } from './header-clash';
import { noteEdit } from './note-edit';

type Change = {
  /** For the history, which read-only access may see: `detail` holds no secret. */
  action: 'edited' | 'secret-rotated' | 'headers-changed';
  detail: Record<string, unknown>;
  secrets: Partial<EndpointSecrets>;
  columns?: EndpointSettings & { url?: string; policySince?: Date };
};

export type Edit = {
  tx: Transaction;
  app: Application;
  endpoint: Endpoint;
  secrets: EndpointSecrets;
  now: Instant;
  save: (change: Change) => Promise<Endpoint>;
};

/** What requests carry as it is, so that a response may quote it. A signing secret never leaves. */
const carried = (secrets: EndpointSecrets): object => ({ ...secrets, secret: null, retiring: null });

/** Runs `work` on the endpoint as it is now, while no other edit can. A saved change commits with its entry in the audit log. */
export function editEndpoint<T>(ctx: Context, scope: Scope, id: string, work: (edit: Edit) => Promise<T>): Promise<T> {
  return ctx.db.transaction(async (tx) => {
    const app = await lockApplication(tx, scope.app.id);
    const key = { appId: app.id, id };
    const endpoint = await tx.prisma.endpoint.findFirst({ where: { ...key, deletedAt: null } });
    if (!endpoint) throw noSuchEndpoint(id);
    const secrets = ctx.vault.open<EndpointSecrets>(endpoint.sealed);
    const now = ctx.clock.now();
    let saved = secrets;
    noteUnchanged(ctx);

    async function save({ action, detail, columns, ...change }: Change): Promise<Endpoint> {
      // The lane first: a new uid locks the row against the foreign keys of those who hold the lane.
      await lockLane(tx.sql, key);
      await wakeLanes(tx.sql, [key], null);
      noteEdit(ctx, key, { action, detail });
      saved = { ...saved, ...change.secrets };
      const secretsEditedAt = isDeepStrictEqual(carried(saved), carried(secrets)) ? undefined : new Date(now);
      const data = { ...columns, sealed: ctx.vault.seal(saved), secretsEditedAt, updatedAt: new Date(now) };
      return withUid('endpoint', columns?.uid, () => tx.prisma.endpoint.update({ where: { appId_id: key }, data }));
    }

    const result = await work({ tx, app, endpoint, secrets, now, save });
    // Only now, since one edit may add the one setting and then take away the other.
    refuseHeaderClash(saved, secrets);
    if (saved !== secrets) await addEvents(tx.sql, editEvents(tx.sql, 'endpoint.updated', key), now);
    return result;
  });
}
