import { changesBetween, noteAudit } from '@/lib/audit/trail';
import { isUniqueViolation } from '@/lib/base/db/faults';
import type { EventType } from '@/lib/base/db/generated/client';
import { type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { changeCatalog } from './change-catalog';
import { checkChange } from './check-schemas';

export type EventTypeFields = {
  description: string;
  /** As JSON text. */
  schemas?: string | null;
  groupName?: string | null;
  archived?: boolean;
  deprecated?: boolean;
  priority?: EventType['priority'];
  validation?: EventType['validation'];
  highlights?: { label: string; pointer: string }[];
};

// In the audit log. Schemas are large, and their examples are payloads.
const SHOWN = ['description', 'groupName', 'archived', 'deprecated', 'priority', 'validation', 'highlights'];

function noSuchType(name: string): Refusal {
  return new Refusal('no-event-type', { name });
}

export function findEventTypeOrNull(ctx: Context, name: string): Promise<EventType | null> {
  return ctx.db.prisma.eventType.findUnique({ where: { name } });
}

export async function findEventType(ctx: Context, name: string): Promise<EventType> {
  const type = await findEventTypeOrNull(ctx, name);
  if (!type) throw noSuchType(name);
  return type;
}

// A type's schemas may have a megabyte, and a page 250 types.
const PAGE_SCHEMA_BYTES = 4 * 1024 * 1024;

// A text's length is read without the text.
const READ_FITTING = `
  select name, schemas from (
    select name, schemas, sum(octet_length(schemas)) over (order by place rows unbounded preceding exclude current row) as before
    from unnest($1::text[]) with ordinality as page(name, place) join teslim.event_type using (name)
  ) as page where coalesce(before, 0) < ${PAGE_SCHEMA_BYTES}`;

/** With their schemas, a page ends early once it holds a few megabytes. */
export async function listEventTypes(
  ctx: Context,
  withArchived: boolean,
  request: PageRequest & { with_content: boolean },
): Promise<Page<EventType>> {
  let cut = false;
  const page = await readPage<EventType>(
    request,
    ({ name }) => name,
    async ({ order, past, take }) => {
      const types = await ctx.db.prisma.eventType.findMany({
        where: { name: past, archived: withArchived ? undefined : false },
        omit: { schemas: true },
        orderBy: { name: order },
        take,
      });
      if (!request.with_content) return types.map((type) => ({ ...type, schemas: null }));
      const fitting = await ctx.db.sql<Pick<EventType, 'name' | 'schemas'>>(READ_FITTING, [
        types.map(({ name }) => name),
      ]);
      const schemas = new Map(fitting.map((row) => [row.name, row.schemas]));
      cut = fitting.length < types.length;
      return types
        .filter(({ name }) => schemas.has(name))
        .map((type) => ({ ...type, schemas: schemas.get(type.name) ?? null }));
    },
  );
  return { ...page, done: page.done && !cut };
}

/** As in Svix, creating a type that is archived brings it back, unless `restores` is false. It keeps what `fields` leaves out. */
export async function createEventType(
  ctx: Context,
  name: string,
  fields: EventTypeFields,
  { restores } = { restores: true },
): Promise<EventType> {
  const now = new Date(ctx.clock.now());
  const data = { ...fields, archived: fields.archived ?? false, updatedAt: now };
  const where = { name, archived: true };
  await checkChange(name, await findEventTypeOrNull(ctx, name), fields);
  try {
    return await changeCatalog(ctx, async ({ prisma }, outdated) => {
      outdated.push(name);
      const [restored] = restores ? await prisma.eventType.updateManyAndReturn({ where, data }) : [];
      const type = restored ?? (await prisma.eventType.create({ data: { ...data, name, createdAt: now } }));
      noteAudit(ctx, { targetId: name, created: true, changes: changesBetween(null, type, SHOWN, ['schemas']) });
      return type;
    });
  } catch (error) {
    if (!isUniqueViolation(error)) throw error;
    const archived = (await ctx.db.prisma.eventType.count({ where })) > 0;
    throw new Refusal(archived ? 'event-type-archived' : 'event-type-exists', { name });
  }
}

export async function updateEventType(
  ctx: Context,
  name: string,
  fields: Partial<EventTypeFields>,
): Promise<EventType> {
  await checkChange(name, await findEventType(ctx, name), fields);
  return changeCatalog(ctx, async ({ prisma }, outdated) => {
    const before = await prisma.eventType.findUnique({ where: { name } });
    if (!before) throw noSuchType(name);
    const type = await prisma.eventType.update({
      where: { name },
      data: { ...fields, updatedAt: new Date(ctx.clock.now()) },
    });
    if (type.schemas !== before.schemas) outdated.push(name);
    noteAudit(ctx, { changes: changesBetween(before, type, SHOWN, ['schemas']) });
    return type;
  });
}

export async function expungeEventType(ctx: Context, name: string): Promise<void> {
  await changeCatalog(ctx, async ({ prisma }, outdated) => {
    outdated.push(name);
    const { count } = await prisma.eventType.deleteMany({ where: { name } });
    if (count === 0) throw noSuchType(name);
  });
}
