import { redirect } from 'next/navigation';
import { ApiError } from 'teslim-client';
import { signedInSeller, theShop } from '../../lib/session';
import { portalUrl } from '../../lib/shop';

type Props = { searchParams: Promise<{ next?: string | string[] }> };

/** The page that TESLIM_ENTRY_URL names. Alerts, mails and ended visits lead here, and so back into the portal. */
export default async function Entry({ searchParams }: Props): Promise<never> {
  const next = String((await searchParams).next ?? '');
  const seller = await signedInSeller();
  if (!seller) redirect(`/sign-in?${new URLSearchParams({ next })}`);
  const url = await portalUrl(theShop(), seller, next).catch((error: unknown) => {
    if (error instanceof ApiError && error.reason === 'next-outside-application')
      redirect(`/sign-in?${new URLSearchParams({ next, other: 'true' })}`);
    throw error;
  });
  redirect(url);
}
