import { randomInt } from 'node:crypto';
import { json, ok, TOO_LATE } from './answers';
import { chance, hex, oneOf } from './chance';
import type { Story } from './story';

const highlights = [
  { label: 'Alıcı', pointer: '/to' },
  { label: 'Kanal', pointer: '/channel' },
];

function text(): Record<string, unknown> {
  const to = `+90 5** *** ${randomInt(10, 100)} ${randomInt(10, 100)}`;
  return { messageId: hex(12), to, channel: oneOf(['sms', 'sms', 'whatsapp']) };
}

export const messaging: Story = {
  uid: 'marti-kargo',
  name: 'Martı Kargo',
  policy: 'iletiniz',
  messagesPerHour: 14,
  events: [
    {
      name: 'message.sent',
      description: 'The carrier accepted a text.',
      weight: 9,
      payload: () => ({ ...text(), segments: randomInt(1, 3) }),
    },
    { name: 'message.delivered', description: 'A text reached its handset.', weight: 9, payload: text },
    {
      name: 'message.failed',
      description: 'A text could not be delivered.',
      weight: 2,
      payload: () => ({ ...text(), error: oneOf(['ABSENT_SUBSCRIBER', 'BLACKLISTED', 'EXPIRED']) }),
    },
  ].map((event) => ({ ...event, groupName: 'Texts', highlights })),
  endpoints: [
    {
      uid: 'tracking',
      description: 'Parcel tracking',
      answer: () => (chance(0.04) ? json(500, { error: 'deadlock detected' }) : ok(60)),
    },
    {
      uid: 'crm',
      description: 'CRM sync',
      // Its route was moved. Fifty 404s later the policy disables it.
      answer: ({ hoursAgo }) =>
        hoursAgo < 28 ? json(404, { error: 'No such route. Webhooks have moved to /ok' }, 20) : ok(90),
    },
    {
      uid: 'archive',
      description: 'Compliance archive',
      filterTypes: ['message.failed'],
      answer: () => (chance(0.15) ? TOO_LATE : ok(2800)),
    },
  ],
  hooks: [],
  bursts: [{ hoursAgo: 26, eventType: 'message.sent', count: 30 }],
};
