import { z } from '@hono/zod-openapi';
import { APP_ROLES } from '@/policy/access';

export const meOut = z
  .object({
    kind: z.enum(['user', 'key', 'visitor']).describe('A visitor came by a portal link.'),
    id: z.string(),
    name: z.string().describe("A user's e-mail address, or a token's name."),
    operator: z.boolean(),
    roles: z.record(z.string(), z.enum(APP_ROLES)).describe('By application id. An operator needs none.'),
    demo: z.boolean().describe('Whether this server runs the demo.'),
  })
  .openapi('MeOut');
export type Me = z.infer<typeof meOut>;
