import { z } from 'zod';
import { DeliveryStatus } from '@/lib/base/db/generated/enums';
import { deliveryOut } from './delivery';
import { namedMessages } from './delivery-filter';

export const messageFateOut = z
  .object({
    msgId: z.string(),
    eventType: z.string(),
    endpointId: z.string(),
    endpointUrl: z.string(),
    description: z.string(),
    fate: z
      .enum([
        ...Object.values(DeliveryStatus),
        'filtered-type',
        'filtered-channel',
        'filtered-payload',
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

export const messageFatesOut = z.object({
  data: z.array(messageFateOut),
  messages: namedMessages.describe('An eventId names the message of every type that has it, newest first'),
});

export type MessageFateOut = z.output<typeof messageFateOut>;
export type MessageFatesOut = z.output<typeof messageFatesOut>;
