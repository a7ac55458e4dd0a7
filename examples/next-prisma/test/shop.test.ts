import assert from 'node:assert/strict';
import { test, type TestContext } from 'node:test';
import { type Answers, type Receiver, startTeslim, type TestTeslim } from 'teslim/testing';
import { openShop, OutOfStock, placeOrder, portalUrl, type Shop } from '../lib/shop';
import { createTables } from '../prisma/tables';

const LALE = { id: 'lale', name: 'Lale Kahve' };

/** The shop and a real Teslim on a throwaway database. Lale has opened the portal and added an endpoint. */
async function setUp(
  t: TestContext,
  answers?: Answers,
): Promise<{ teslim: TestTeslim; shop: Shop; receiver: Receiver }> {
  const teslim = await startTeslim();
  const shop = openShop({ DATABASE_URL: teslim.databaseUrl, TESLIM_URL: teslim.url, TESLIM_API_KEY: teslim.key });
  t.after(() => shop.prisma.$disconnect().finally(teslim.stop));
  await createTables(teslim.databaseUrl);
  const receiver = await teslim.receiver({ answers });
  await portalUrl(shop, LALE);
  await shop.teslim.putEndpoint('lale', 'till', { url: receiver.url });
  return { teslim, shop, receiver };
}

test('an order reaches its own seller, and one that is rolled back sends nothing', async (t) => {
  const { teslim, shop, receiver } = await setUp(t);
  await assert.rejects(placeOrder(shop, 'pot', 3), OutOfStock);
  const orderId = await placeOrder(shop, 'pot', 2);
  await placeOrder(shop, 'soap', 1);
  await teslim.settled();

  const payloads = receiver.requests.map(({ body }) => JSON.parse(body).data);
  assert.deepEqual(payloads, [{ orderId, productId: 'pot', quantity: 2 }]);
  assert.equal(await shop.prisma.order.count(), 2);
});

test('a seller whose receiver was down gets the order within the hour', async (t) => {
  const { teslim, shop, receiver } = await setUp(t, [503, 200]);
  await placeOrder(shop, 'coffee', 1);
  await teslim.settled();
  assert.equal(receiver.requests.length, 1);
  await teslim.advance('1h');
  assert.equal(receiver.requests.length, 2);
});

test("a link opens the page that was asked for, and never another seller's", async (t) => {
  const { shop } = await setUp(t);
  const link = new URL(await portalUrl(shop, LALE, '/app/lale/endpoints/till'));
  assert.match(link.searchParams.get('next') ?? '', /\/endpoints\/till$/);
  await assert.rejects(portalUrl(shop, LALE, '/app/defne/endpoints'), { reason: 'next-outside-application' });
});
