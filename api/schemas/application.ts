import { z } from 'zod';
import { normalEmail } from '@/lib/accounts/email';
import { MAX_CONTACTS } from '@/policy/alerts/audience';
import { says } from '@/text/issues';
import { LANGUAGES } from '@/text/translator';
import {
  anyCase,
  eitherName,
  flagIn,
  identifier,
  metadata,
  orderIn,
  pageQuery,
  policyName,
  throttleRate,
  timeOut,
} from './common';
import { mailAddress } from './mail-address';

const environment = z.enum(['production', 'sandbox']);

const language = z.enum(LANGUAGES);

const contactEmails = z
  .array(mailAddress)
  .max(MAX_CONTACTS)
  .transform((addresses) => [...new Set(addresses.map(normalEmail))]);

export const applicationIn = z
  .strictObject({
    name: z.string().trim().min(1, says('empty')).max(256),
    uid: identifier.optional(),
    metadata: metadata.optional(),
    throttleRate: throttleRate.describe('Requests a second, for each endpoint that has no rate of its own'),
    rateLimit: throttleRate.describe('The older name of throttleRate'),
    policy: policyName.optional().describe('The name of a preset or of a stored policy'),
    environment: anyCase(environment).optional().describe('Only a sandbox accepts http URLs'),
    contactEmails: contactEmails
      .optional()
      .describe('Mailed about its health as its developers are. They need no account.'),
    language: anyCase(language).optional().describe('Of those mails'),
  })
  .meta({ id: 'ApplicationIn' });

export const applicationPatch = applicationIn
  .partial()
  .extend({ uid: identifier.nullish() })
  .meta({ id: 'ApplicationPatch' });
export type ApplicationPatch = z.input<typeof applicationPatch>;

/** A body with the rate under its one name. */
export function applicationFieldsOf<Body extends ApplicationPatch>(body: Body): Omit<Body, 'rateLimit'> {
  const fields = { ...body, throttleRate: eitherName(body, 'throttleRate', 'rateLimit') };
  delete fields.rateLimit;
  return fields;
}

export const applicationQuery = pageQuery.extend({
  order: orderIn.optional(),
  exclude_apps_with_no_endpoints: flagIn.optional(),
  exclude_apps_with_disabled_endpoints: flagIn.optional().describe('Leaves out those whose endpoints are all disabled'),
  exclude_apps_with_svix_play_endpoints: flagIn
    .refine((asked) => !asked, says('no-svix-play'))
    .optional()
    .describe('Only false is supported'),
});

export const applicationOut = z
  .object({
    id: z.string(),
    uid: z.string().nullable(),
    name: z.string(),
    metadata: z.record(z.string(), z.string()),
    throttleRate: z.int().nullable(),
    rateLimit: z.int().nullable(),
    policy: z.string(),
    environment,
    contactEmails: z.array(z.string()),
    language: z.string().pipe(language),
    createdAt: timeOut,
    updatedAt: timeOut,
  })
  .meta({ id: 'ApplicationOut' });
export type ApplicationOut = z.infer<typeof applicationOut>;
