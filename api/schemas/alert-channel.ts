import { z } from 'zod';
import { UNTOLD_CAUSES } from '@/policy/alerts/audience';
import { TRIGGERS } from '@/policy/alerts/facts';
import { CHANNEL_FAULTS, CHANNEL_KINDS } from '@/policy/alerts/pace';
import { says } from '@/text/issues';
import { anyCase, timeOut } from './common';
import { mailAddress } from './mail-address';

const language = z.enum(['en', 'tr']);

const triggers = z
  .array(anyCase(z.enum(TRIGGERS)))
  .min(1, says('no-trigger'))
  .transform((chosen) => TRIGGERS.filter((trigger) => chosen.includes(trigger)));

// It goes into a URL's path. People copy it from such a URL too, where "bot" stands before it.
const botToken = z
  .string()
  .trim()
  .regex(/^(bot)?\d{1,20}:[\w-]{1,200}$/, says('not-bot-token'))
  .transform((token) => token.replace(/^bot/, ''));

const CHAT_FORM = says('not-chat');

const chatId = z
  .union(
    [
      z
        .string()
        .trim()
        .regex(/^(-?\d{1,20}|@\w{1,64})$/, CHAT_FORM),
      z.int(),
    ],
    CHAT_FORM,
  )
  .transform(String);

const threadId = z.int().positive().nullable().describe('A topic of a forum group');

const name = z.string().trim().max(128).describe('Tells it from the others. It may be empty.');

const preferences = {
  name: name.default(''),
  language: anyCase(language).default('en'),
  triggers: triggers.prefault([...TRIGGERS]),
};

const channelOfKind = z
  .discriminatedUnion('kind', [
    z.strictObject({ kind: z.literal('telegram'), botToken, chatId, threadId: threadId.optional(), ...preferences }),
    z.strictObject({ kind: z.enum(['slack', 'discord']), url: z.string(), ...preferences }),
    z.strictObject({ kind: z.literal('email'), address: mailAddress, ...preferences }),
  ])
  .meta({ id: 'AlertChannelIn' });

// The kind picks the schema, so it is tidied first.
const withKind = z.looseObject({ kind: anyCase(z.enum(CHANNEL_KINDS)) });

export const alertChannelIn = z.preprocess(
  (body: z.input<typeof channelOfKind>) => withKind.safeParse(body).data ?? body,
  channelOfKind,
);

export const alertChannelPatch = z
  .object({
    name,
    language: anyCase(language),
    triggers,
    botToken,
    chatId,
    threadId,
    url: z.string(),
    address: mailAddress,
  })
  .partial();

const fault = z.enum(CHANNEL_FAULTS).describe('Names an error that is in Teslim’s words, not the service’s');

export const alertChannelOut = z
  .object({
    id: z.string(),
    name,
    kind: z.enum(CHANNEL_KINDS),
    destination: z
      .string()
      .describe('The chat, the host or the address. A token or a webhook’s path is never returned.'),
    threadId,
    language: z.string().pipe(language),
    triggers: z.array(z.string()),
    state: z
      .enum(['working', 'failing', 'refused'])
      .describe('refused: it gets nothing until a test succeeds or its destination changes'),
    tested: z.boolean().describe('Whether a test or an alert has been tried at its present destination'),
    lastError: z.string().nullable(),
    lastErrorCause: z.string().pipe(fault).nullable(),
    lastSentAt: timeOut.nullable(),
    refusedAt: timeOut.nullable(),
    nextTextAt: timeOut.nullable().describe('Set while alerts wait'),
    createdAt: timeOut,
  })
  .meta({ id: 'AlertChannelOut' });

export const alertTestOut = z.object({ succeeded: z.boolean(), error: z.string().nullable(), cause: fault.optional() });

export const untoldOut = z
  .object({
    appId: z.string(),
    appName: z.string(),
    endpoints: z.int().describe('How many are failing, behind an open breaker or disabled by their policy'),
    cause: z
      .enum(UNTOLD_CAUSES)
      .describe(
        'no-recipient: no channel, developer or contact. no-mail: no channel, and no SMTP. no-trigger: its channels hear neither failing nor disabled. mail-failed: no developer or contact got their last mail.',
      ),
  })
  .meta({ id: 'UntoldOut' });

export type AlertChannelOut = z.output<typeof alertChannelOut>;
