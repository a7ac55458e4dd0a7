import { z } from 'zod';
import { route } from '@/api/route';
import { flagIn, identifier, pageOut } from '@/api/schemas/common';
import {
  EVENT_TYPE_BODY,
  eventTypeCreateQuery,
  eventTypeIn,
  eventTypeOut,
  eventTypePatch,
  eventTypeQuery,
  eventTypeUpdate,
} from '@/api/schemas/event-type';
import type { EventType } from '@/lib/base/db/generated/client';
import { mapPage } from '@/lib/base/db/paging';
import { findOrCreate } from '@/lib/base/db/uid';
import { Refusal } from '@/lib/base/errors';
import {
  createEventType,
  type EventTypeFields,
  expungeEventType,
  findEventType,
  findEventTypeOrNull,
  listEventTypes,
  updateEventType,
} from '@/lib/event-types/catalog';

type Shown = z.input<typeof eventTypeOut>;

function show(type: EventType): Shown {
  return { ...type, highlights: type.highlights as Shown['highlights'] };
}

function fieldsOf(name: string, body: z.output<typeof eventTypePatch>): Partial<EventTypeFields> {
  if ((body.name ?? name) !== name) throw new Refusal('type-renamed').at('name');
  const { description, schemas, groupName, archived, deprecated, priority, validation, highlights } = body;
  return { description, schemas, groupName, archived, deprecated, priority, validation, highlights };
}

const path = '/event-type/{event_type_name}';

export const eventTypeRoutes = [
  route({
    method: 'get',
    path: '/event-type',
    summary: 'List the catalog of event types',
    access: 'signed-in',
    scopes: ['read'],
    query: eventTypeQuery,
    response: pageOut(eventTypeOut),
    handle: async ({ ctx, query }) => mapPage(await listEventTypes(ctx, query.include_archived, query), show),
  }),
  route({
    method: 'post',
    path: '/event-type',
    summary: 'Add an event type to the catalog, or bring back an archived one',
    access: 'operator',
    audit: 'event-type.created',
    query: eventTypeCreateQuery,
    body: eventTypeIn,
    bodyRules: EVENT_TYPE_BODY,
    response: eventTypeOut,
    status: 201,
    async handle({ ctx, query, body }) {
      const { name, description, schemas } = body;
      const fields = { ...fieldsOf(name, body), description, schemas: schemas ?? undefined };
      return show(await createEventType(ctx, name, fields, { restores: query.restore_archived }));
    },
  }),
  route({
    method: 'get',
    path,
    summary: 'Get an event type',
    access: 'signed-in',
    scopes: ['read'],
    response: eventTypeOut,
    handle: async ({ ctx, params }) => show(await findEventType(ctx, params.event_type_name)),
  }),
  route({
    method: 'put',
    path,
    summary: 'Replace or create an event type',
    access: 'operator',
    audit: 'event-type.updated',
    params: z.object({ event_type_name: identifier }),
    body: eventTypeUpdate,
    bodyRules: EVENT_TYPE_BODY,
    response: eventTypeOut,
    status: [200, 201],
    async handle({ ctx, params: { event_type_name: name }, body, reply }) {
      // As in Svix, a PUT resets these if it leaves them out. The other fields change only when they are named.
      const { description, schemas = null, groupName = null, deprecated = false } = body;
      const fields = { ...fieldsOf(name, body), description, schemas, groupName, deprecated };
      const { row, created } = await findOrCreate({
        find: () => findEventTypeOrNull(ctx, name),
        create: () => createEventType(ctx, name, fields),
        update: () => updateEventType(ctx, name, fields),
      });
      if (created) reply.status = 201;
      return show(row);
    },
  }),
  route({
    method: 'patch',
    path,
    summary: 'Change some fields of an event type',
    access: 'operator',
    audit: 'event-type.updated',
    body: eventTypePatch,
    bodyRules: EVENT_TYPE_BODY,
    response: eventTypeOut,
    handle: async ({ ctx, params: { event_type_name: name }, body }) =>
      show(await updateEventType(ctx, name, fieldsOf(name, body))),
  }),
  route({
    method: 'delete',
    path,
    summary: 'Archive an event type, or with `expunge` delete it',
    access: 'operator',
    audit: { action: 'event-type.deleted', shows: ['expunge'] },
    query: z.object({ expunge: flagIn.default(false) }),
    async handle({ ctx, params: { event_type_name: name }, query }) {
      await (query.expunge ? expungeEventType(ctx, name) : updateEventType(ctx, name, { archived: true }));
    },
  }),
];
