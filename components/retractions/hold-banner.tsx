'use client';

import { Hand } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { usePathname } from 'next/navigation';
import { type ReactNode, use } from 'react';
import { useRead } from '@/components/data/read';
import { ApplicationContext, useMe } from '@/components/data/use-viewer';
import { Banner } from '@/components/ui/banner';
import { ButtonLink } from '@/components/ui/button';
import { RelativeTime } from '@/components/ui/time';

export const RETRACTIONS_PATH = '/operator/retractions';

const HOLD_LIVE_MS = 10_000;

/** Above every page while a hold is on: a developer sees why nothing arrives, and an operator cannot forget it. */
export function HoldBanner(): ReactNode {
  const t = useTranslations('retractions.banner');
  const [app, { operator }] = [use(ApplicationContext), useMe()];
  const elsewhere = !usePathname().startsWith(RETRACTIONS_PATH);
  const own = useRead('/app/{app_id}/hold', {
    params: { app_id: app?.id ?? '' },
    enabled: Boolean(app),
    live: HOLD_LIVE_MS,
  });
  const all = useRead('/hold', { enabled: !app && operator && elsewhere, live: HOLD_LIVE_MS });
  const { since, scope, reason } = (app ? own.data : all.data) ?? {};
  if (!since || !scope || !elsewhere) return null;
  return (
    <div className="mb-5">
      <Banner
        tone="warn"
        icon={Hand}
        title={t.rich(scope, { time: () => <RelativeTime at={since} /> })}
        actions={operator && <ButtonLink href={RETRACTIONS_PATH}>{t('manage')}</ButtonLink>}
      >
        <p>{t('reason', { reason: reason ?? '' })}</p>
        <p className="text-muted">{t('hint')}</p>
      </Banner>
    </div>
  );
}
