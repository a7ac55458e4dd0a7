import { z } from 'zod';
import { OPERATIONAL_TYPES } from '@/policy/operational';
import { matchesAny } from '@/policy/patterns';
import { says } from '@/text/issues';
import { identifier } from './common';
import { endpointIn, endpointOut } from './endpoint';

const types = z
  .array(
    z
      .string()
      .trim()
      .max(256, { abort: true })
      .refine(
        (pattern) => OPERATIONAL_TYPES.some((type) => matchesAny([pattern], type)),
        says('not-operational-type', { types: OPERATIONAL_TYPES.join(', ') }),
      ),
  )
  .max(50)
  .nullish();

const { url, description, disabled, metadata, throttleRate, rateLimit, secret, headers } = endpointIn.shape;

export const operationalEndpointIn = z
  .strictObject({
    ...{ url, description, disabled, metadata, throttleRate, rateLimit, secret, headers },
    uid: identifier.optional(),
    filterTypes: types.describe('Names, or patterns such as `endpoint.*`. None means all.'),
    eventTypes: types.describe('The name that version 2 of the Svix SDKs has for filterTypes'),
  })
  .meta({ id: 'OperationalWebhookEndpointIn' });

export const operationalEndpointPatch = operationalEndpointIn
  .omit({ headers: true })
  .partial()
  .extend({ uid: identifier.nullish() })
  .meta({ id: 'OperationalWebhookEndpointPatch' });
export type OperationalEndpointPatch = z.input<typeof operationalEndpointPatch>;

export const operationalEndpointOut = endpointOut
  .pick({
    ...{ id: true, uid: true, url: true, description: true, filterTypes: true, eventTypes: true, disabled: true },
    ...{ metadata: true, throttleRate: true, rateLimit: true, health: true, createdAt: true, updatedAt: true },
  } as const)
  .meta({ id: 'OperationalWebhookEndpointOut' });
export type OperationalEndpointOut = z.infer<typeof operationalEndpointOut>;

export const operationalTestIn = z.object({
  eventType: z.enum(OPERATIONAL_TYPES).nullish().describe('By default the first that the endpoint wants'),
});
