import { z } from 'zod';
import { DeliveryStatus } from '@/lib/db/generated/enums';
import { deliveryOut } from './delivery';

export const messageFateOut = z
  .object({
    endpointId: z.string(),
    endpointUrl: z.string(),
    description: z.string(),
    fate: z
      .enum([
        ...Object.values(DeliveryStatus),
        'filtered-type',
        'filtered-channel',
        'created-later',
        'not-subscribed',
        'expired',
      ])
      .describe(
        "The latest delivery's status, or why there is none. not-subscribed: its filter admits the message today " +
          'and has been edited since. expired: the retention deleted the delivery.',
      ),
    delivery: deliveryOut.nullable(),
    canSend: z.boolean().describe('Whether `resend` would make a delivery'),
  })
  .meta({ id: 'MessageFateOut' });

export const messageFatesOut = z.object({ data: z.array(messageFateOut) });

export type MessageFateOut = z.output<typeof messageFateOut>;
export type MessageFatesOut = z.output<typeof messageFatesOut>;
