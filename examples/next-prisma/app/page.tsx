import type { ReactNode } from 'react';
import { theShop } from '../lib/session';
import { buy } from './actions';

type Props = { searchParams: Promise<{ order?: string; refused?: string }> };

export default async function Products({ searchParams }: Props): Promise<ReactNode> {
  const { order, refused } = await searchParams;
  const products = await theShop().prisma.product.findMany({ include: { seller: true }, orderBy: { id: 'asc' } });
  return (
    <>
      <h1>Products</h1>
      {order && <p role="status">Order {Number(order)} is placed.</p>}
      {refused === 'stock' && (
        <p role="alert">There are not that many. The order was rolled back, and nothing was sent.</p>
      )}
      {refused === 'quantity' && <p role="alert">Order from 1 to 99.</p>}
      {products.map(({ id, name, stock, seller }) => (
        <form key={id} action={buy.bind(null, id)} aria-label={name}>
          <div>
            {name}
            <small>
              {seller.name} · {stock} left
            </small>
          </div>
          <input name="quantity" type="number" min={1} max={99} defaultValue={1} required aria-label="Quantity" />
          <button>Buy</button>
        </form>
      ))}
    </>
  );
}
