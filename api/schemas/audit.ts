import ipaddr from 'ipaddr.js';
import { z } from 'zod';
import { ACTOR_KINDS } from '@/policy/audit';
import { says } from '@/text/issues';
import { anyCase, orderIn, pageQuery, tidied, timeIn, timeOut } from './common';

export const EXPORT_TYPES = { csv: 'text/csv', jsonl: 'application/jsonl' };
export type ExportFormat = keyof typeof EXPORT_TYPES;

const text = z.string().trim().max(256).optional();

export const appAuditQuery = pageQuery.extend({
  order: orderIn.optional(),
  action: anyCase(z.string().regex(/^[a-z][a-z\d.-]{0,127}$/, says('not-action')))
    .optional()
    .describe('A whole action, or its first words: `endpoint` finds `endpoint.updated`'),
  actor_kind: anyCase(z.enum(ACTOR_KINDS)).optional(),
  actor_id: text,
  actor_name: text.describe("A user's e-mail address, or a key's name"),
  session_id: text,
  ip: tidied(
    (ip) => ip.trim(),
    z.string().refine((ip) => ipaddr.isValid(ip), says('not-ip')),
  )
    .transform((ip) => ipaddr.process(ip).toString())
    .optional(),
  target_id: text,
  changed: text.describe('The name of a field in `changes`'),
  after: timeIn.optional().describe('This time or later'),
  before: timeIn.optional(),
  format: anyCase(z.enum(['csv', 'jsonl']))
    .optional()
    .describe('Answers with a file of every match in place of a page, whatever the `limit`'),
});

export const auditQuery = appAuditQuery.extend({
  app_id: text.describe('An id, of a deleted application too, or a uid'),
});

const changeOut = z.object({
  from: z.unknown().optional(),
  to: z.unknown().optional(),
  changed: z.literal(true).optional().describe('In place of the values, for a secret or a large document'),
});

export const auditEntryOut = z
  .object({
    id: z.string(),
    at: timeOut,
    actor: z.object({
      kind: z.enum([...ACTOR_KINDS, 'operator']).describe('`operator` is all that a developer is told of one'),
      id: z.string().nullable(),
      name: z.string().nullable(),
      sessionId: z.string().nullable().describe("A user's sign-in, or the `sessionId` of a portal link"),
    }),
    ip: z.string().nullable(),
    action: z.string(),
    appId: z.string().nullable(),
    appName: z.string().nullable().describe('As it is now. Null once the application is deleted.'),
    targetId: z.string().nullable(),
    changes: z.record(z.string(), changeOut),
  })
  .meta({ id: 'AuditEntryOut' });
export type AuditEntryOut = z.infer<typeof auditEntryOut>;

export const auditRetentionOut = z
  .object({
    retention: z.string(),
    previous: z.string(),
    deletes: z
      .object({ entries: z.int(), exact: z.boolean().describe('False when counting stopped early: there are more') })
      .describe('What is older than that, and goes within a minute'),
  })
  .meta({ id: 'AuditRetentionOut' });
export type AuditRetentionOut = z.infer<typeof auditRetentionOut>;
