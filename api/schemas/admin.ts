import { z } from 'zod';
import { timeOut } from './common';

export const linkOut = z.object({ url: z.string() }).meta({ id: 'SignInLinkOut' });
export type LinkOut = z.infer<typeof linkOut>;

export const operatorOut = z
  .object({ id: z.string(), email: z.string(), readOnly: z.boolean(), url: z.string() })
  .meta({ id: 'OperatorOut' });
export type OperatorOut = z.infer<typeof operatorOut>;

const runningProcess = z.object({ command: z.string(), host: z.string(), pid: z.int(), seenAt: timeOut });

export const rekeyOut = z
  .object({
    resealed: z.int(),
    outdated: z.array(runningProcess).describe('The processes that still run with another TESLIM_SECRET'),
  })
  .meta({ id: 'RekeyOut' });
export type RekeyOut = z.infer<typeof rekeyOut>;

const recoveredEndpoint = z.object({
  appId: z.string(),
  endpointId: z.string(),
  url: z.string(),
  outcome: z.enum(['started', 'disabled', 'running']).describe('`disabled` and `running` say why nothing was started'),
  total: z.int().describe('How many messages it has missed'),
  more: z.literal(true).optional().describe('Counting stopped early. The recovery sends them all.'),
});

export const recoveredOut = z.object({ data: z.array(recoveredEndpoint) }).meta({ id: 'RecoveredOut' });
export type RecoveredOut = z.infer<typeof recoveredOut>;
