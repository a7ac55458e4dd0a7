'use server';

import { cookies } from 'next/headers';
import { redirect } from 'next/navigation';
import { theShop } from '../lib/session';
import { OutOfStock, placeOrder } from '../lib/shop';

export async function buy(productId: string, form: FormData): Promise<void> {
  const quantity = Number(form.get('quantity'));
  if (!Number.isInteger(quantity) || quantity < 1 || quantity > 99) redirect('/?refused=quantity');
  const orderId = await placeOrder(theShop(), productId, quantity).catch((error: unknown) => {
    if (error instanceof OutOfStock) redirect('/?refused=stock');
    throw error;
  });
  redirect(`/?order=${orderId}`);
}

export async function signIn(sellerId: string, next: string): Promise<void> {
  (await cookies()).set('seller', sellerId, { httpOnly: true, sameSite: 'lax' });
  redirect(`/webhooks?${new URLSearchParams({ next })}`);
}
