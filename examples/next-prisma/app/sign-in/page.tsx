import type { ReactNode } from 'react';
import { theShop } from '../../lib/session';
import { signIn } from '../actions';

type Props = { searchParams: Promise<{ next?: string | string[]; other?: string }> };

export default async function SignIn({ searchParams }: Props): Promise<ReactNode> {
  const { next = '', other } = await searchParams;
  const sellers = await theShop().prisma.seller.findMany({ orderBy: { name: 'asc' } });
  return (
    <>
      <h1>Sign in as a seller</h1>
      {other && <p role="alert">That page belongs to another seller.</p>}
      {sellers.map(({ id, name }) => (
        <form key={id} action={signIn.bind(null, id, String(next))}>
          <button>{name}</button>
        </form>
      ))}
    </>
  );
}
