import { z } from 'zod';
import { JSON_POINTER } from '@/policy/highlights';
import { says } from '@/text/issues';
import { flagIn, identifier, orderIn, pageQuery, timeOut, unsupported } from './common';

const highlight = z.strictObject({
  label: z.string().trim().min(1, says('empty')).max(64),
  pointer: z
    .string()
    .trim()
    .max(256)
    .regex(JSON_POINTER, says('not-pointer', { example: '/order/id' })),
});

const schemas = z
  .record(z.string(), z.looseObject({ examples: z.array(z.unknown()).optional() }))
  .describe('JSON Schemas by version. Their `examples` are what Test sends.');

const groupName = z.string().trim().max(256);

export const eventTypeUpdate = z
  .strictObject({
    name: identifier.optional().describe('The name in the path: a type cannot be renamed'),
    description: z.string().trim().max(4096),
    schemas: schemas.optional(),
    groupName: groupName.optional(),
    archived: z.boolean().optional(),
    deprecated: z.boolean().optional(),
    highlights: z.array(highlight).max(8).optional().describe('The values that alerts and the delivery list show'),
    featureFlag: unsupported('no-feature-flags'),
    featureFlags: z.array(z.string()).max(0, says('no-feature-flags')).nullish(),
  })
  .meta({ id: 'EventTypeUpdate' });

export const eventTypeIn = eventTypeUpdate.extend({ name: identifier }).meta({ id: 'EventTypeIn' });
export type EventTypeIn = z.input<typeof eventTypeIn>;

export const eventTypePatch = eventTypeUpdate
  .partial()
  .extend({ schemas: schemas.nullish(), groupName: groupName.nullish() })
  .meta({ id: 'EventTypePatch' });
export type EventTypePatch = z.input<typeof eventTypePatch>;

export const eventTypeQuery = pageQuery.extend({
  order: orderIn.default('ascending'),
  include_archived: flagIn.default(false),
  with_content: flagIn.default(false).describe('Includes the schemas'),
});

export const eventTypeOut = z
  .object({
    name: z.string(),
    description: z.string(),
    schemas: z.record(z.string(), z.record(z.string(), z.unknown())).nullable(),
    groupName: z.string().nullable(),
    archived: z.boolean(),
    deprecated: z.boolean(),
    highlights: z.array(z.object({ label: z.string(), pointer: z.string() })),
    createdAt: timeOut,
    updatedAt: timeOut,
  })
  .meta({ id: 'EventTypeOut' });
export type EventTypeOut = z.infer<typeof eventTypeOut>;
