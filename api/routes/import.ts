import { importApplication } from '@/api/import-application';
import { route } from '@/api/route';
import { EVENT_TYPE_BODY } from '@/api/schemas/event-type';
import {
  applicationImportIn,
  applicationImportOut,
  eventTypeImportIn,
  eventTypeImportOut,
  IMPORT_BODY,
  unreadImportIn,
} from '@/api/schemas/import';
import { noteUnchanged } from '@/lib/audit/trail';
import { findOrCreate } from '@/lib/base/db/uid';
import { createEventType, findEventTypeOrNull } from '@/lib/event-types/catalog';
import { checkChange } from '@/lib/event-types/check-schemas';

/** What `teslim import` calls. Neither changes what exists, so a call may be repeated and no answer is stored. */
export const importRoutes = [
  route({
    method: 'post',
    path: '/import/application',
    summary: 'Add an application and those of its endpoints that no import has brought, and name each that is refused',
    access: 'operator',
    audit: { none: 'The application and each endpoint that it makes have an entry of their own' },
    body: applicationImportIn,
    bodyFor: () => ({ schema: unreadImportIn, rules: IMPORT_BODY }),
    bodyRules: IMPORT_BODY,
    response: applicationImportOut,
    ownIdempotency: true,
    handle: ({ ctx, caller, http, body }) => importApplication({ ctx, caller, http }, body),
  }),
  route({
    method: 'post',
    path: '/import/event-type',
    summary: 'Add an event type, unless the catalog has one of its name',
    access: 'operator',
    audit: 'event-type.created',
    body: eventTypeImportIn,
    bodyRules: EVENT_TYPE_BODY,
    response: eventTypeImportOut,
    ownIdempotency: true,
    async handle({ ctx, body: { dryRun, name, ...fields } }) {
      noteUnchanged(ctx);
      const { created } = await findOrCreate({
        find: () => findEventTypeOrNull(ctx, name),
        create: () =>
          dryRun
            ? checkChange(name, null, fields).then(() => null)
            : createEventType(ctx, name, fields, { restores: false }),
      });
      return { state: created ? ('new' as const) : ('present' as const) };
    },
  }),
];
