import { redirect } from 'next/navigation';
import type { ReactNode } from 'react';
import { ApiError } from 'teslim-client';
import { signedInSeller, theShop } from '../../lib/session';
import { portalUrl } from '../../lib/shop';

type Props = { searchParams: Promise<{ next?: string | string[] }> };

/** The seller's portal, inside the shop. TESLIM_ENTRY_URL names this page, so alerts, mails and ended visits lead here. */
export default async function Webhooks({ searchParams }: Props): Promise<ReactNode> {
  const next = String((await searchParams).next ?? '');
  const seller = await signedInSeller();
  if (!seller) redirect(`/sign-in?${new URLSearchParams({ next })}`);
  const url = await portalUrl(theShop(), seller, next).catch((error: unknown) => {
    if (error instanceof ApiError && error.reason === 'next-outside-application')
      redirect(`/sign-in?${new URLSearchParams({ next, other: 'true' })}`);
    throw error;
  });
  return <iframe src={url} title="Webhooks" className="portal" />;
}
