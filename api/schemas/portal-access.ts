import { z } from 'zod';
import { LINK_LIFETIME_MS } from '@/lib/accounts/links';
import { COMMAND_NAME, SETTINGS_KEY_NAME } from '@/policy/access';
import { THEMES } from '@/policy/branding';
import { HOUR_MS, SECOND_MS } from '@/policy/time';
import { says } from '@/text/issues';
import { LANGUAGES } from '@/text/translator';
import { keyOut } from './access';
import { applicationIn } from './application';
import { anyCase } from './common';

const LONGEST_SECONDS = LINK_LIFETIME_MS.portal / SECOND_MS;

const capability = z.enum([
  'ViewBase',
  'ViewEndpointSecret',
  'ManageEndpointSecret',
  'ManageTransformations',
  'CreateAttempts',
  'ManageEndpoint',
]);
type Capability = z.infer<typeof capability>;

export const onlyViews = (list: Capability[]): boolean => list.every((each) => each === 'ViewBase');
const OF_A_DEVELOPER: Capability[] = ['ManageEndpoint', 'ManageEndpointSecret', 'CreateAttempts'];
const doesAll = (list: Capability[]): boolean => OF_A_DEVELOPER.every((each) => list.includes(each));

const sessionId = z.string().min(1).max(256);

export const appPortalAccessIn = z
  .object({
    readOnly: z.boolean().nullish(),
    expiry: z
      .int()
      .min(HOUR_MS / SECOND_MS)
      .max(LONGEST_SECONDS)
      .nullish()
      .transform((seconds) => seconds ?? LONGEST_SECONDS)
      .describe('Seconds, from an hour to 7 days, which is the default'),
    application: applicationIn.nullish().describe('Made if the application in the path does not exist'),
    capabilities: z
      .array(capability)
      .refine((list) => onlyViews(list) || doesAll(list), says('odd-capabilities'))
      .nullish(),
    sessionId: sessionId.nullish().describe('Your own name for this visit, by which expire-all can end it'),
    next: z
      .string()
      .trim()
      .max(4096)
      .nullish()
      .describe('The page that the link opens: a path that starts with /app/{app_id}'),
    language: anyCase(z.enum(LANGUAGES)).nullish().describe("By default, the browser's"),
    theme: anyCase(z.enum(THEMES)).nullish(),
    userName: z
      .string()
      .trim()
      .max(256)
      .regex(/^\P{Cc}*$/u, says('not-one-line'))
      .refine((name) => name !== COMMAND_NAME && name !== SETTINGS_KEY_NAME, says('name-reserved'))
      .nullish()
      .describe('Who the page and the audit log say that the visitor is'),
    featureFlags: z.array(z.string()).max(0, says('no-feature-flags')).nullish(),
  })
  .meta({ id: 'AppPortalAccessIn' });

export const appPortalAccessOut = z
  .object({
    url: z.string().describe('Opens the portal: once in a tab, or in a frame until it expires'),
    token: z.string().describe('A bearer token with the same access'),
  })
  .meta({ id: 'AppPortalAccessOut' });
export type AppPortalAccessOut = z.infer<typeof appPortalAccessOut>;

export const portalLinkOut = keyOut
  .omit({ name: true, hint: true })
  .extend({ sessionId: z.string().nullable(), userName: z.string().nullable() })
  .meta({ id: 'PortalLinkOut' });
export type PortalLinkOut = z.infer<typeof portalLinkOut>;

export const expireAllIn = z
  .object({
    expiry: z.int().min(0).max(LONGEST_SECONDS).nullish().describe('Seconds from now; 0 by default'),
    sessionIds: z.array(sessionId).max(1000).nullish(),
  })
  .meta({ id: 'ApplicationTokenExpireIn' });
