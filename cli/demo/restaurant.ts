import { randomInt } from 'node:crypto';
import { json, ok, proxyError, RESET } from './answers';
import { around, chance, hex, oneOf } from './chance';
import type { Story } from './story';

const DISHES = ['Adana kebap', 'Mercimek çorbası', 'İskender', 'Lahmacun', 'Künefe', 'Ayran', 'Çoban salata'];

const highlights = [
  { label: 'Sipariş', pointer: '/orderId' },
  { label: 'Platform', pointer: '/platform' },
];

function order(): { orderId: string; platform: string } {
  return { orderId: hex(8), platform: oneOf(['GETIR', 'YEMEKSEPETI', 'TRENDYOL', 'MIGROS']) };
}

function newOrder(): Record<string, unknown> {
  const items = Array.from({ length: randomInt(1, 4) }, () => ({
    name: oneOf(DISHES),
    quantity: randomInt(1, 4),
    price: randomInt(8, 60) * 5,
  }));
  return {
    ...order(),
    items,
    total: items.reduce((sum, item) => sum + item.quantity * item.price, 0),
    currency: 'TRY',
  };
}

export const restaurant: Story = {
  uid: 'lale-lokantasi',
  name: 'Lale Lokantası',
  policy: 'muditapos',
  messagesPerHour: 16,
  events: [
    { name: 'order.created', description: 'An order came in from a delivery platform.', weight: 10, payload: newOrder },
    {
      name: 'order.status_changed',
      description: 'An order moved on, in the kitchen or on the road.',
      weight: 8,
      payload: () => ({ ...order(), status: oneOf(['PREPARING', 'READY', 'ON_THE_WAY', 'DELIVERED']) }),
    },
    {
      name: 'order.cancelled',
      description: 'The customer or the restaurant cancelled an order.',
      weight: 2,
      payload: () => ({ ...order(), reason: oneOf(['OUT_OF_STOCK', 'CUSTOMER_REQUEST', 'NO_COURIER']) }),
    },
  ].map((event) => ({ ...event, groupName: 'Orders', highlights })),
  endpoints: [
    {
      uid: 'kitchen',
      description: 'Kitchen display',
      answer({ eventType }) {
        if (eventType !== 'order.accept') return ok(45);
        return json(
          200,
          chance(0.9) ? { decision: 'allow' } : { decision: 'deny', reason: 'The kitchen is at capacity' },
        );
      },
    },
    {
      uid: 'couriers',
      description: 'Courier dispatch',
      filterTypes: ['order.status_changed'],
      answer({ hoursAgo }) {
        if ((hoursAgo < 9 && hoursAgo > 7) || chance(0.12)) return proxyError(502, 'Bad Gateway');
        return chance(0.03) ? RESET : ok(140);
      },
    },
    {
      uid: 'accounting',
      description: 'Accounting export',
      filterTypes: ['order.cancelled'],
      // A new release answers 204, which this policy does not take for a success.
      answer: ({ hoursAgo }) => (hoursAgo < 30 ? { status: 204, afterMs: around(70) } : ok(70)),
    },
  ],
  hooks: [{ name: 'order.accept', endpoint: 'kitchen', kind: 'gate', failMode: 'open', payload: newOrder }],
  bursts: [{ hoursAgo: 1, eventType: 'order.cancelled', count: 2 }],
};
