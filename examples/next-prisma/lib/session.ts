import { cookies } from 'next/headers';
import type { Seller } from '../generated/client';
import { openShop, type Shop } from './shop';

// On globalThis, so that each reload in development does not open another pool.
const kept = globalThis as { shop?: Shop };

export function theShop(): Shop {
  return (kept.shop ??= openShop(process.env));
}

/** The example lets anyone be any seller. Put your own sign-in here: it alone decides whose portal opens. */
export async function signedInSeller(): Promise<Seller | null> {
  const id = (await cookies()).get('seller')?.value;
  return id ? theShop().prisma.seller.findUnique({ where: { id } }) : null;
}
