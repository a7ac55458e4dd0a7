import { randomInt } from 'node:crypto';
import { json, ok, proxyError, TOO_LATE } from './answers';
import { chance, hex, oneOf } from './chance';
import type { Story } from './story';

const PRODUCTS = ['Türk kahvesi', 'Simit', 'Menemen', 'Su böreği', 'Baklava', 'Çay', 'Sütlaç', 'Gözleme'];

const ofBills = {
  groupName: 'Tables',
  highlights: [
    { label: 'Adisyon', pointer: '/billId' },
    { label: 'Masa', pointer: '/table' },
  ],
};

function bill(): Record<string, unknown> {
  return { billId: hex(8), table: `${oneOf(['Bahçe', 'Salon', 'Teras'])} ${randomInt(1, 15)}` };
}

export const plugIn: Story = {
  uid: 'stok-takip',
  name: 'Stok Takip',
  policy: 'restomenum',
  messagesPerHour: 24,
  events: [
    {
      ...ofBills,
      name: 'table.opened',
      description: 'Guests sat down.',
      weight: 8,
      payload: () => ({ ...bill(), guests: randomInt(1, 7) }),
    },
    {
      ...ofBills,
      name: 'table.closed',
      description: 'A bill was paid.',
      weight: 8,
      payload: () => ({ ...bill(), total: randomInt(30, 400) * 5, paidBy: oneOf(['card', 'cash', 'meal-card']) }),
    },
    {
      name: 'product.updated',
      description: "A product's price or stock changed.",
      groupName: 'Menu',
      highlights: [{ label: 'Ürün', pointer: '/name' }],
      weight: 3,
      payload: () => ({ productId: hex(6), name: oneOf(PRODUCTS), price: randomInt(4, 50) * 5, inStock: chance(0.9) }),
    },
    {
      name: 'billing.renewed',
      description: 'A subscription was renewed. As a lifecycle event it is never capped or skipped.',
      groupName: 'Lifecycle',
      weight: 0,
      payload: () => ({ subscriptionId: hex(8), plan: 'monthly' }),
    },
  ],
  endpoints: [
    {
      uid: 'sales',
      description: 'Sales feed',
      filterTypes: ['table.*', 'billing.*'],
      // A bad deploy that it got over by itself, and an outage that has not ended.
      answer({ hoursAgo }) {
        if (hoursAgo < 2) return proxyError(503, 'Service Temporarily Unavailable');
        if (hoursAgo < 15 && hoursAgo > 14) return json(500, { error: 'relation "bills_v2" does not exist' });
        if (chance(0.03)) return oneOf([TOO_LATE, json(429, { error: 'Slow down' }), proxyError(502, 'Bad Gateway')]);
        return ok(180);
      },
    },
    {
      uid: 'menu',
      description: 'Menu sync',
      filterTypes: ['product.*'],
      answer({ eventType }) {
        if (eventType === 'table.close') return json(200, { decision: 'allow' });
        return eventType === 'stock.lookup' ? json(200, { portionsLeft: randomInt(40) }, 80) : ok(30);
      },
    },
  ],
  hooks: [
    { name: 'table.close', endpoint: 'menu', kind: 'gate', failMode: 'closed', payload: bill },
    {
      name: 'stock.lookup',
      endpoint: 'menu',
      kind: 'action',
      failMode: 'open',
      payload: () => ({ name: oneOf(PRODUCTS) }),
    },
  ],
  bursts: [
    // A price list is imported: more than the cap can place in ten minutes.
    { hoursAgo: 11, eventType: 'product.updated', count: 720 },
    { hoursAgo: 1.8, eventType: 'table.closed', count: 8 },
    { hoursAgo: 0.5, eventType: 'billing.renewed', count: 1 },
  ],
};
