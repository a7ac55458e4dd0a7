import { noteAudit, noteUnchanged } from '@/lib/audit/trail';
import type { EventType, Prisma } from '@/lib/base/db/generated/client';
import { Slices } from '@/lib/base/thread';
import type { Context } from '@/lib/context';
import { joinVersions, memberTexts, newestVersion } from '@/policy/event-schemas';
import { changeCatalog } from './change-catalog';
import { requireEnforceable } from './check-schemas';
import type { Webhook } from './openapi/read-webhooks';

type Imported = Pick<EventType, 'name' | 'description' | 'groupName' | 'deprecated' | 'schemas'>;
type Change = { type: Imported; before?: EventType; schema: string | null };

/** What an import adds or changes, what it archives, and how many of the document's types it leaves as they are. */
export type ImportPlan = { changes: Change[]; archived: string[]; unchanged: number };

// Few enough that a statement's schemas, of up to 1 MiB each, hold up no publish.
const AT_ONCE = 10;

/** The document's schema takes the place of the newest. What the document does not speak of stays. */
function merge({ schema, ...webhook }: Webhook, before?: EventType): Imported {
  const type = {
    ...webhook,
    groupName: webhook.groupName ?? before?.groupName ?? null,
    schemas: before?.schemas ?? null,
  };
  if (schema === null || type.schemas === `{"1":${schema}}`) return type;
  const versions = memberTexts(type.schemas);
  return { ...type, schemas: joinVersions(versions.set(newestVersion(versions) ?? '1', schema)) };
}

const differs = (type: Imported, before?: EventType): boolean =>
  !before || before.archived || (Object.keys(type) as (keyof Imported)[]).some((key) => type[key] !== before[key]);

async function plan(prisma: Prisma.TransactionClient, webhooks: Webhook[], replaceAll: boolean): Promise<ImportPlan> {
  const [changes, slices] = [[] as Change[], new Slices()];
  for (let from = 0; from < webhooks.length; from += AT_ONCE) {
    const some = webhooks.slice(from, from + AT_ONCE);
    const stored = await prisma.eventType.findMany({ where: { name: { in: some.map(({ name }) => name) } } });
    for (const webhook of some) {
      const before = stored.find(({ name }) => name === webhook.name);
      const type = merge(webhook, before);
      if (differs(type, before)) changes.push({ type, before, schema: webhook.schema });
      if (slices.over) await slices.rest();
    }
  }
  const where = { archived: false, name: { notIn: webhooks.map(({ name }) => name) } };
  const others = replaceAll
    ? await prisma.eventType.findMany({ where, select: { name: true }, orderBy: { name: 'asc' } })
    : [];
  return { changes, archived: others.map(({ name }) => name), unchanged: webhooks.length - changes.length };
}

async function apply(prisma: Prisma.TransactionClient, { changes, archived }: ImportPlan, now: Date): Promise<void> {
  const fresh = changes.flatMap(({ type, before }) => (before ? [] : { ...type, createdAt: now, updatedAt: now }));
  for (let from = 0; from < fresh.length; from += AT_ONCE)
    await prisma.eventType.createMany({ data: fresh.slice(from, from + AT_ONCE) });
  for (const { type } of changes.filter(({ before }) => before))
    await prisma.eventType.updateMany({
      where: { name: type.name },
      data: { ...type, archived: false, updatedAt: now },
    });
  await prisma.eventType.updateMany({ where: { name: { in: archived } }, data: { archived: true, updatedAt: now } });
}

/** All of the document or none of it. */
export async function importCatalog(
  ctx: Context,
  webhooks: Webhook[],
  { dryRun, replaceAll }: { dryRun: boolean; replaceAll: boolean },
): Promise<ImportPlan> {
  const foreseen = await plan(ctx.db.prisma, webhooks, replaceAll);
  for (const { type, before, schema } of foreseen.changes)
    if (schema !== null && before && before.validation !== 'off') await requireEnforceable(type.name, schema);
  noteUnchanged(ctx);
  if (dryRun || foreseen.changes.length + foreseen.archived.length === 0) return foreseen;

  return changeCatalog(ctx, async ({ prisma }, outdated) => {
    const planned = await plan(prisma, webhooks, replaceAll);
    await apply(prisma, planned, new Date(ctx.clock.now()));
    for (const { type, before } of planned.changes) if (type.schemas !== before?.schemas) outdated.push(type.name);
    const imported = planned.changes.map(({ type }) => type.name);
    noteAudit(ctx, { changes: { imported: { to: imported }, archived: { to: planned.archived } } });
    return planned;
  });
}
