import { isUniqueViolation } from '@/lib/base/db/faults';
import type { EventType } from '@/lib/base/db/generated/client';
import { type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';

export type EventTypeFields = {
  description: string;
  /** As JSON text. */
  schemas?: string | null;
  groupName?: string | null;
  archived?: boolean;
  deprecated?: boolean;
  priority?: EventType['priority'];
  highlights?: { label: string; pointer: string }[];
};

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

/** As in Svix, creating a type that is archived brings it back, unless `restores` is false. It keeps what `fields` leaves out. */
export async function createEventType(
  ctx: Context,
  name: string,
  fields: EventTypeFields,
  { restores } = { restores: true },
): Promise<EventType> {
  const types = ctx.db.prisma.eventType;
  const now = new Date(ctx.clock.now());
  const data = { ...fields, archived: fields.archived ?? false, updatedAt: now };
  const where = { name, archived: true };
  const [restored] = restores ? await types.updateManyAndReturn({ where, data }) : [];
  if (restored) return restored;
  return types.create({ data: { ...data, name, createdAt: now } }).catch(async (error: unknown) => {
    if (!isUniqueViolation(error)) throw error;
    throw new Refusal((await types.count({ where })) > 0 ? 'event-type-archived' : 'event-type-exists', { name });
  });
}

export async function updateEventType(
  ctx: Context,
  name: string,
  fields: Partial<EventTypeFields>,
): Promise<EventType> {
  const data = { ...fields, updatedAt: new Date(ctx.clock.now()) };
  const [type] = await ctx.db.prisma.eventType.updateManyAndReturn({ where: { name }, data });
  if (!type) throw noSuchType(name);
  return type;
}

export async function expungeEventType(ctx: Context, name: string): Promise<void> {
  const { count } = await ctx.db.prisma.eventType.deleteMany({ where: { name } });
  if (count === 0) throw noSuchType(name);
}
