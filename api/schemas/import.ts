import { z } from 'zod';
import type { BodyRules } from '@/api/input';
import { MAX_ENDPOINTS } from '@/lib/endpoints/create-endpoint';
import { MAX_BATCH_BYTES } from '@/lib/engine/publish/limits';
import { MAX_HEADERS } from '@/lib/engine/send/check-headers';
import { OPERATIONAL_APP_ID } from '@/policy/operational';
import { says } from '@/text/issues';
import { applicationIn } from './application';
import { endpointIn } from './endpoint';
import { errorOut } from './error';
import { eventTypeIn } from './event-type';
import { transformationPatch } from './shaping';

/** Svix's ids have 27 characters after the prefix, and Teslim's 26. */
export const APPLICATION_ID = /^app_[0-9A-Za-z]{26,27}$/;

export const IMPORT_BODY: BodyRules = { maxBytes: MAX_BATCH_BYTES, tooLarge: 'batch-too-large' };

const dryRun = z.boolean().default(false).describe('Only checks, and says what it would do');

export const importedApplication = applicationIn
  .pick({ name: true, uid: true, metadata: true, throttleRate: true, policy: true, environment: true })
  .extend({
    id: z
      .string()
      .refine((id) => APPLICATION_ID.test(id) && id !== OPERATIONAL_APP_ID, says('not-application-id'))
      .optional()
      .describe('Its id in Svix, which it keeps'),
  });
export type ImportedApplication = z.input<typeof importedApplication>;

export const importedEndpoint = endpointIn
  .pick({
    ...{ url: true, uid: true, description: true, filterTypes: true, channels: true, metadata: true },
    ...{ throttleRate: true, format: true, disabled: true, paused: true, secret: true, signing: true, headers: true },
  } as const)
  .extend({
    sourceId: z.string().min(1).max(256).optional().describe('What a later import knows it by. By default, its URL.'),
    transformation: transformationPatch.strict().optional(),
    withheldHeaders: z
      .array(z.string().max(256))
      .max(MAX_HEADERS)
      .optional()
      .describe('Headers whose values are not known. With any, it is made paused.'),
  });
export type ImportedEndpoint = z.input<typeof importedEndpoint>;

export const applicationImportIn = z.strictObject({
  dryRun,
  application: importedApplication,
  endpoints: z.array(importedEndpoint).max(MAX_ENDPOINTS),
});

/** The same with its parts unread, since each is refused by itself. */
export const unreadImportIn = applicationImportIn.extend({
  application: z.looseObject({}),
  endpoints: z.array(z.unknown()).max(MAX_ENDPOINTS),
});

const outcome = z.object({
  state: z
    .enum(['new', 'present', 'deleted', 'refused'])
    .describe('What is `present` is left as it is, and an endpoint that was `deleted` since its import stays so'),
  id: z.string().optional(),
  error: errorOut.optional(),
});

export const applicationImportOut = z.object({
  application: outcome,
  endpoints: z.array(
    outcome.extend({
      differs: z.array(z.string()).optional().describe('The fields in which a present one is not as it was given'),
      unsetHeaders: z.array(z.string()).optional().describe('Those of `withheldHeaders` that it still lacks'),
    }),
  ),
});
export type ApplicationImportOut = z.infer<typeof applicationImportOut>;

export const eventTypeImportIn = eventTypeIn
  .pick({ name: true, description: true, schemas: true, groupName: true, archived: true, deprecated: true })
  .extend({ dryRun });
export type EventTypeImportIn = z.input<typeof eventTypeImportIn>;

export const eventTypeImportOut = z.object({ state: z.enum(['new', 'present']) });
