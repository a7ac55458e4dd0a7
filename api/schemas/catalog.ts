import { z } from 'zod';
import type { BodyRules } from '@/api/input';
import { RawJson } from '@/client/raw-json';
import { MAX_SPEC_BYTES } from '@/policy/schemas/limits';
import { timeOut } from './common';
import { because } from './error';
import { eventTypeOut } from './event-type';

export const SPEC_BODY: BodyRules = {
  maxBytes: MAX_SPEC_BYTES,
  tooLarge: 'spec-request-too-large',
  payloadsAt: ['spec'],
  anySize: true,
};

export const importIn = z
  .strictObject({
    spec: z
      .custom<RawJson>((value) => value instanceof RawJson)
      .meta({ type: ['object', 'null'], description: 'An OpenAPI 3.0 or 3.1 document' })
      .optional(),
    specRaw: z.string().optional().describe('The same as text, in JSON or YAML'),
    dryRun: z.boolean().default(false).describe('Says what would change, and changes nothing'),
    replaceAll: z.boolean().default(false).describe('Archives the types that the document lacks'),
  })
  .meta({ id: 'EventTypeImportOpenApiIn' });

export const publicEventTypeOut = eventTypeOut
  .pick({ name: true, description: true, schemas: true, groupName: true, deprecated: true })
  .meta({ id: 'PublicEventTypeOut' });
export type PublicEventTypeOut = z.infer<typeof publicEventTypeOut>;

export const importOut = z
  .object({
    data: z.object({
      modified: z.array(z.string()).describe('The types that are added, changed or archived'),
      created: z.array(z.string()).describe('Those of them that are new'),
      archived: z.array(z.string()).describe('Those of them that `replaceAll` archives'),
      skipped: z.array(z.string()).describe('The webhooks that are left out, since they are behind a feature flag'),
      unchanged: z.int().describe('How many of the document’s types are in the catalog as they are'),
      to_modify: z.array(publicEventTypeOut).nullable().describe('In a dry run, the types as they would be saved'),
    }),
  })
  .meta({ id: 'EventTypeImportOpenApiOut' });
export type ImportOut = z.infer<typeof importOut>;

export const specOut = z
  .string()
  .transform((text): unknown => new RawJson(text))
  .pipe(z.custom<Record<string, unknown>>().meta({ type: 'object', description: 'An OpenAPI 3.1 document' }));

export const catalogSettings = z
  .strictObject({ public: z.boolean().describe('Whether anyone may read /catalog and /catalog/openapi.json') })
  .meta({ id: 'CatalogSettings' });

export const catalogWarningOut = z
  .object({
    id: z.string(),
    eventType: z.string(),
    detail: z.string().describe('How the messages disagree with the catalog'),
    ...because,
    count: z.int(),
    firstAt: timeOut,
    lastAt: timeOut,
    appId: z.string().describe('Of the latest such message'),
    msgId: z.string(),
  })
  .meta({ id: 'CatalogWarningOut' });
export type CatalogWarningOut = z.infer<typeof catalogWarningOut>;
