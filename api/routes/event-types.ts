import { z } from 'zod';
import { type Route, route } from '@/api/route';
import { flagIn, identifier, pageOut } from '@/api/schemas/common';
import { eventTypeIn, eventTypeOut, eventTypePatch, eventTypeQuery, eventTypeUpdate } from '@/api/schemas/event-type';
import type { EventType } from '@/lib/db/generated/client';
import { mapPage } from '@/lib/db/paging';
import { findOrCreate } from '@/lib/db/uid';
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
  return { ...type, schemas: type.schemas as Shown['schemas'], highlights: type.highlights as Shown['highlights'] };
}

function fieldsOf(body: z.output<typeof eventTypePatch>): Partial<EventTypeFields> {
  const { description, schemas, groupName, archived, deprecated, highlights } = body;
  return { description, schemas, groupName, archived, deprecated, highlights };
}

/** What Svix's fields are when a POST or a PUT leaves them out. */
function wholeFieldsOf(body: z.output<typeof eventTypeUpdate>): EventTypeFields {
  const { description, schemas = null, groupName = null, archived = false, deprecated = false, highlights } = body;
  return { description, schemas, groupName, archived, deprecated, highlights };
}

const path = '/event-type/{event_type_name}';

export const eventTypeRoutes: Route[] = [
  route({
    method: 'get',
    path: '/event-type',
    summary: 'List the catalog of event types',
    access: 'signed-in',
    query: eventTypeQuery,
    response: pageOut(eventTypeOut),
    handle: async ({ ctx, query }) =>
      mapPage(await listEventTypes(ctx, query.include_archived, query), (type) =>
        show(query.with_content ? type : { ...type, schemas: null }),
      ),
  }),
  route({
    method: 'post',
    path: '/event-type',
    summary: 'Add an event type to the catalog, or bring back an archived one',
    access: 'operator',
    body: eventTypeIn,
    response: eventTypeOut,
    status: 201,
    handle: async ({ ctx, body }) => show(await createEventType(ctx, body.name, wholeFieldsOf(body))),
  }),
  route({
    method: 'get',
    path,
    summary: 'Get an event type',
    access: 'signed-in',
    response: eventTypeOut,
    handle: async ({ ctx, params }) => show(await findEventType(ctx, params.event_type_name)),
  }),
  route({
    method: 'put',
    path,
    summary: 'Replace or create an event type',
    access: 'operator',
    params: z.object({ event_type_name: identifier }),
    body: eventTypeUpdate,
    response: eventTypeOut,
    status: [200, 201],
    async handle({ ctx, params: { event_type_name: name }, body, reply }) {
      const { row, created } = await findOrCreate({
        find: () => findEventTypeOrNull(ctx, name),
        create: () => createEventType(ctx, name, wholeFieldsOf(body)),
        update: () => updateEventType(ctx, name, wholeFieldsOf(body)),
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
    body: eventTypePatch,
    response: eventTypeOut,
    handle: async ({ ctx, params, body }) => show(await updateEventType(ctx, params.event_type_name, fieldsOf(body))),
  }),
  route({
    method: 'delete',
    path,
    summary: 'Archive an event type, or with `expunge` delete it',
    access: 'operator',
    query: z.object({ expunge: flagIn.default(false) }),
    async handle({ ctx, params: { event_type_name: name }, query }) {
      await (query.expunge ? expungeEventType(ctx, name) : updateEventType(ctx, name, { archived: true }));
    },
  }),
];
