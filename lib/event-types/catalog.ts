import type { Context } from '@/lib/context';
import { isUniqueViolation } from '@/lib/db/faults';
import { type EventType, Prisma } from '@/lib/db/generated/client';
import { type Page, type PageRequest, readPage } from '@/lib/db/paging';
import { Refusal } from '@/lib/errors';
import type { Schemas } from '@/policy/event-schemas';

export type EventTypeFields = {
  description: string;
  schemas?: Schemas | null;
  groupName?: string | null;
  archived?: boolean;
  deprecated?: boolean;
  highlights?: { label: string; pointer: string }[];
};

function columnOf(schemas: Schemas | null | undefined): Prisma.EventTypeCreateInput['schemas'] {
  return schemas === null ? Prisma.DbNull : (schemas as Prisma.InputJsonObject | undefined);
}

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

export function listEventTypes(ctx: Context, withArchived: boolean, request: PageRequest): Promise<Page<EventType>> {
  return readPage(
    request,
    ({ name }) => name,
    ({ order, past, take }) =>
      ctx.db.prisma.eventType.findMany({
        where: { name: past, archived: withArchived ? undefined : false },
        orderBy: { name: order },
        take,
      }),
  );
}

/** As in Svix, creating a type that is archived brings it back. It keeps what `fields` leaves out. */
export async function createEventType(ctx: Context, name: string, fields: EventTypeFields): Promise<EventType> {
  const types = ctx.db.prisma.eventType;
  const now = new Date(ctx.clock.now());
  const data = { ...fields, archived: fields.archived ?? false, schemas: columnOf(fields.schemas), updatedAt: now };
  const [restored] = await types.updateManyAndReturn({ where: { name, archived: true }, data });
  if (restored) return restored;
  return types.create({ data: { ...data, name, createdAt: now } }).catch((error: unknown) => {
    throw isUniqueViolation(error) ? new Refusal('event-type-exists', { name }) : error;
  });
}

export async function updateEventType(
  ctx: Context,
  name: string,
  fields: Partial<EventTypeFields>,
): Promise<EventType> {
  const data = { ...fields, schemas: columnOf(fields.schemas), updatedAt: new Date(ctx.clock.now()) };
  const [type] = await ctx.db.prisma.eventType.updateManyAndReturn({ where: { name }, data });
  if (!type) throw noSuchType(name);
  return type;
}

export async function expungeEventType(ctx: Context, name: string): Promise<void> {
  const { count } = await ctx.db.prisma.eventType.deleteMany({ where: { name } });
  if (count === 0) throw noSuchType(name);
}
