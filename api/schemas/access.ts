import { z } from 'zod';
import { OPEN_INVITATIONS, TOKENS } from '@/lib/accounts/limits';
import { ACCESS_KINDS, APP_ROLES, KEY_SCOPES, PASSWORD_LENGTH } from '@/policy/access';
import { says } from '@/text/issues';
import { LANGUAGES } from '@/text/translator';
import { anyCase, listIn, timeIn, timeOut } from './common';

const appRole = z.enum(APP_ROLES);
const keyScope = z.enum(KEY_SCOPES);
const role = z.enum(['operator', ...APP_ROLES]);

export const newPassword = z.string().describe(`${PASSWORD_LENGTH.min} to ${PASSWORD_LENGTH.max} characters`);
export const linkToken = z.string().max(256).describe("What follows the # in the link's URL");
export const mailLanguage = anyCase(z.enum(LANGUAGES)).default('en').describe('The language of the e-mail');

export const meOut = z
  .object({
    kind: z.enum(['user', 'key', 'visitor']).describe('A visitor came by a portal link'),
    id: z.string(),
    name: z.string().describe("A user's e-mail address, or a token's name"),
    operator: z.boolean(),
    scopes: z
      .array(keyScope)
      .readonly()
      .nullable()
      .describe('Of a key that has some. A read-only operator has `read`.'),
    roles: z.record(z.string(), appRole).describe('By application id. An operator needs none.'),
    traces: z.boolean().describe('Whether traces are on. False for all but operators.'),
    headerPrefix: z.string().describe('TESLIM_HEADER_PREFIX'),
    demo: z.boolean().describe('Whether this server runs the demo'),
  })
  .meta({ id: 'MeOut' });
export type Me = z.infer<typeof meOut>;

export const signInOptionsOut = z
  .object({
    openSignUp: z.boolean(),
    mail: z.boolean().describe('Whether invitations and reset links are mailed'),
    oidcName: z.string().nullable(),
    entryUrl: z.string().nullable().describe('TESLIM_ENTRY_URL, with {appId} and {next} still in it'),
    signedInAs: z.string().nullable().describe("The address of the user whom the request's cookie stands for"),
    signedInAsGuest: z.boolean().describe('Whether that cookie stands for a portal link instead'),
  })
  .meta({ id: 'SignInOptionsOut' });
export type SignInOptionsOut = z.infer<typeof signInOptionsOut>;

export const linkOut = z
  .object({
    purpose: z.enum(['signIn', 'portal', 'invitation', 'reset', 'signUp']),
    email: z.string().nullable(),
    hasAccount: z.boolean(),
    appId: z.string().nullable(),
    appName: z.string().nullable(),
    role: role.nullable(),
    readOnly: z.boolean(),
  })
  .meta({ id: 'LinkOut' });
export type LinkOut = z.infer<typeof linkOut>;

export const accountOut = z
  .object({
    id: z.string(),
    email: z.string(),
    operator: z.boolean(),
    readOnly: z.boolean().describe('Whether an operator changes nothing and sees no secret'),
    hasPassword: z.boolean(),
    hasIdentity: z.boolean().describe('Whether an OIDC identity signs in as this user'),
    formerProvider: z.boolean().describe('Whether that identity is from a provider that this server no longer uses'),
    createdAt: timeOut,
  })
  .meta({ id: 'AccountOut' });
export type AccountOut = z.infer<typeof accountOut>;

export const userOut = accountOut.extend({ applicationCount: z.int() }).meta({ id: 'UserOut' });
export type UserOut = z.infer<typeof userOut>;

export const resetLinkOut = z.object({ url: z.string(), expiresAt: timeOut }).meta({ id: 'ResetLinkOut' });
export type ResetLinkOut = z.infer<typeof resetLinkOut>;

const KEEP = 'Ids of what they made that is to go on working. The caller becomes its maker.';
export const keepIn = z.object({ keep: z.array(z.string().trim()).max(1000).default([]).describe(KEEP) });
// All that a member can have made. Many more would not fit in a URL.
const MOST_IN_QUERY = TOKENS.count + OPEN_INVITATIONS.count;
export const keepQuery = z.object({ keep: listIn(z.string(), MOST_IN_QUERY).default([]).describe(KEEP) });

export const madeOut = z
  .object({
    id: z.string(),
    kind: z.enum(ACCESS_KINDS).describe('A `key` with an application is its token'),
    name: z.string().describe("A key's name, a portal link's `sessionId`, or the address that it lets in"),
    hint: z.string().describe("A key's last characters"),
    appId: z.string().nullable(),
    appName: z.string().nullable(),
    makerKeyId: z.string().nullable().describe('The key that made it, and with which it is kept'),
    createdAt: timeOut,
    lastUsedAt: timeOut.nullable().describe('To the minute'),
    expiresAt: timeOut.nullable(),
  })
  .meta({ id: 'MadeOut' });
export type MadeOut = z.infer<typeof madeOut>;

export const memberPatch = keepIn.extend({ role: anyCase(appRole) });

export const memberOut = z
  .object({ id: z.string().describe("The user's id"), email: z.string(), role: appRole, createdAt: timeOut })
  .meta({ id: 'MemberOut' });
export type MemberOut = z.infer<typeof memberOut>;

export const userPatch = keepIn.extend({ readOnly: z.boolean() });

const invited = z.object({ email: z.string(), language: mailLanguage });
export const operatorInvitationIn = invited.extend({ readOnly: z.boolean().default(false) });
export const invitationIn = invited.extend({ role: anyCase(appRole).default('developer') });

export const invitationOut = z
  .object({ id: z.string(), email: z.string(), role, readOnly: z.boolean(), createdAt: timeOut, expiresAt: timeOut })
  .meta({ id: 'InvitationOut' });
export type InvitationOut = z.infer<typeof invitationOut>;

export const newInvitationOut = invitationOut
  .extend({
    url: z
      .string()
      .nullable()
      .describe('Shown only now, and not to a developer where sign-up is open and it is mailed'),
    mailed: z.boolean(),
  })
  .meta({ id: 'NewInvitationOut' });
export type NewInvitationOut = z.infer<typeof newInvitationOut>;

const named = z.object({
  name: z.string().trim().min(1, says('empty')).max(256),
  expiresAt: timeIn.nullish().describe('Cut short to the expiry of the key that makes this call'),
});
export const keyIn = named.extend({
  scopes: z
    .array(anyCase(keyScope))
    .min(1, says('no-scopes'))
    .max(100)
    .optional()
    .describe('All that it may do. Without them, everything.'),
  appId: z
    .string()
    .trim()
    .min(1, says('empty'))
    .max(256)
    .optional()
    .describe('The id or uid of the one application that it is for'),
});
export const tokenIn = named.extend({ readOnly: z.boolean().default(false) });

export const keyOut = z
  .object({
    id: z.string(),
    name: z.string(),
    hint: z.string().describe("The token's last characters"),
    readOnly: z.boolean(),
    scopes: z.array(keyScope).nullable(),
    appId: z.string().nullable(),
    createdBy: z.string().nullable(),
    createdAt: timeOut,
    lastUsedAt: timeOut.nullable().describe('To the minute'),
    expiresAt: timeOut.nullable(),
    stopped: z.boolean().describe('Whether it stems from a TESLIM_API_KEY that has since been changed'),
  })
  .meta({ id: 'KeyOut' });
export type KeyOut = z.infer<typeof keyOut>;

export const newKeyOut = keyOut.extend({ token: z.string().describe('Shown only now') }).meta({ id: 'NewKeyOut' });
export type NewKeyOut = z.infer<typeof newKeyOut>;
