import { PrismaPg } from '@prisma/adapter-pg';
import { Teslim } from 'teslim-client';
import { PrismaClient, type Seller } from '../generated/client';

/** Each event type with its payload. Publishing anything else does not compile. */
export type Events = {
  'order.created': { orderId: number; productId: string; quantity: number };
};

export type Shop = { prisma: PrismaClient; teslim: Teslim<Events> };

export class OutOfStock extends Error {}

export function openShop(env: Record<string, string | undefined>): Shop {
  return {
    prisma: new PrismaClient({ adapter: new PrismaPg({ connectionString: env.DATABASE_URL }) }),
    teslim: new Teslim<Events>({ url: env.TESLIM_URL, key: env.TESLIM_API_KEY }),
  };
}

/** The order, its webhook and the stock commit together, or none of them does. */
export function placeOrder({ prisma, teslim }: Shop, productId: string, quantity: number): Promise<number> {
  return prisma.$transaction(async (tx) => {
    const order = await tx.order.create({ data: { productId, quantity }, include: { product: true } });
    await teslim.publishIn(tx, {
      appId: order.product.sellerId,
      eventType: 'order.created',
      eventId: `order-${order.id}`,
      payload: { orderId: order.id, productId, quantity },
      // A seller who has never opened the portal has no application, and can still sell.
      ifExists: true,
    });
    const { stock } = await tx.product.update({ where: { id: productId }, data: { stock: { decrement: quantity } } });
    if (stock < 0) throw new OutOfStock();
    return order.id;
  });
}

/** A link into the seller's own portal, at the page `next`. Teslim refuses a page of any other application. */
export async function portalUrl({ teslim }: Shop, seller: Seller, next?: string | null): Promise<string> {
  // Only a sandbox may have http endpoints, such as a receiver on this machine.
  const environment = process.env.NODE_ENV === 'production' ? 'production' : 'sandbox';
  const { url } = await teslim.portalLink(seller.id, {
    application: { uid: seller.id, name: seller.name, environment },
    userName: seller.name,
    expiry: 3600,
    next,
  });
  return url;
}
