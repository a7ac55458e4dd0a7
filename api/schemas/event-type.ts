import { z } from 'zod';
import type { BodyRules } from '@/api/input';
import { RawJson } from '@/client/raw-json';
import { JSON_POINTER } from '@/policy/highlights';
import { PRIORITIES } from '@/policy/priority';
import { MAX_DESCRIPTION_LENGTH, MAX_GROUP_LENGTH, VALIDATIONS } from '@/policy/schemas/limits';
import { says } from '@/text/issues';
import { anyCase, flagIn, identifier, orderIn, pageQuery, timeOut, unsupported } from './common';

const highlight = z.strictObject({
  label: z.string().trim().min(1, says('empty')).max(64),
  pointer: z
    .string()
    .trim()
    .max(256)
    .regex(JSON_POINTER, says('not-pointer', { example: '/order/id' })),
});

export const EVENT_TYPE_BODY: BodyRules = {
  maxBytes: 1024 * 1024,
  tooLarge: 'body-too-large',
  payloadsAt: ['schemas'],
};

const parsedSchemas = z.record(z.string(), z.looseObject({ examples: z.array(z.unknown()).nullish() })).nullable();
type Schemas = z.infer<typeof parsedSchemas>;

const documented: z.GlobalMeta = {
  anyOf: [{ type: 'object', additionalProperties: { type: 'object' } }, { type: 'null' }],
  description: 'JSON Schemas by version, whose bytes are kept exactly. Their `examples` are what Test sends.',
};

const schemasIn = z
  .custom<RawJson>((value) => value instanceof RawJson)
  .meta(documented)
  .transform(({ text }, { issues }) => {
    const { data, error } = parsedSchemas.safeParse(JSON.parse(text), { reportInput: true });
    issues.push(...((error?.issues ?? []) as z.core.$ZodRawIssue[]));
    return data ? text : null;
  });

const schemasOut = z
  .string()
  .nullable()
  .transform((text): unknown => new RawJson(text ?? 'null'))
  .pipe(z.custom<Schemas>().meta(documented));

const groupName = z.string().trim().max(MAX_GROUP_LENGTH);

export const eventTypeUpdate = z
  .strictObject({
    name: identifier.optional().describe('The name in the path: a type cannot be renamed'),
    description: z.string().trim().max(MAX_DESCRIPTION_LENGTH),
    schemas: schemasIn.optional(),
    groupName: groupName.optional(),
    archived: z.boolean().optional(),
    deprecated: z.boolean().optional(),
    priority: anyCase(z.enum(PRIORITIES))
      .optional()
      .describe("Orders an endpoint's due deliveries. A PUT that leaves it out keeps it."),
    validation: anyCase(z.enum(VALIDATIONS))
      .optional()
      .describe('What becomes of a payload that breaks the newest schema. A PUT that leaves it out keeps it.'),
    highlights: z.array(highlight).max(8).optional().describe('The values that alerts and the delivery list show'),
    featureFlag: unsupported('no-feature-flags'),
    featureFlags: z.array(z.string()).max(0, says('no-feature-flags')).nullish(),
  })
  .meta({ id: 'EventTypeUpdate' });

export const eventTypeIn = eventTypeUpdate.extend({ name: identifier }).meta({ id: 'EventTypeIn' });
export type EventTypeIn = z.input<typeof eventTypeIn>;

export const eventTypePatch = eventTypeUpdate
  .partial()
  .extend({ groupName: groupName.nullish() })
  .meta({ id: 'EventTypePatch' });
export type EventTypePatch = z.input<typeof eventTypePatch>;

export const eventTypeCreateQuery = z.object({
  restore_archived: flagIn.default(true).describe('False answers 409 where an archived type has the name'),
});

export const eventTypeQuery = pageQuery.extend({
  order: orderIn.default('ascending'),
  include_archived: flagIn.default(false),
  with_content: flagIn.default(false).describe('Includes the schemas'),
});

export const eventTypeOut = z
  .object({
    name: z.string(),
    description: z.string(),
    schemas: schemasOut,
    groupName: z.string().nullable(),
    archived: z.boolean(),
    deprecated: z.boolean(),
    priority: z.enum(PRIORITIES),
    validation: z.enum(VALIDATIONS),
    highlights: z.array(z.object({ label: z.string(), pointer: z.string() })),
    createdAt: timeOut,
    updatedAt: timeOut,
  })
  .meta({ id: 'EventTypeOut' });
export type EventTypeOut = z.infer<typeof eventTypeOut>;
