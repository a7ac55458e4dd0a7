'use client';

import { useFormatter, useTranslations } from 'next-intl';
import { useParams } from 'next/navigation';
import type { ReactNode } from 'react';
import type { RetractionOut } from '@/api/schemas/retraction';
import { Badge } from '@/components/ui/badge';
import { Page } from '@/components/ui/page';
import { Loaded } from '@/components/ui/states';
import { ExactTime } from '@/components/ui/time';
import { TONES } from '@/components/ui/tone';
import { RETRACTIONS_PATH } from './hold-banner';
import { HoldsCard } from './holds-card';
import { Outcome, Reached, useRetraction } from './outcome';

const STATUS_TONES = { running: 'accent', finished: 'good', failed: 'bad' } as const;

export function StatusBadge({ retraction: { status, erase, dryRun } }: { retraction: RetractionOut }): ReactNode {
  const t = useTranslations('retractions.status');
  const tone = STATUS_TONES[status];
  const ended = dryRun ? 'counted' : erase ? 'erased' : 'finished';
  return (
    <Badge tone={tone} icon={TONES[tone].icon}>
      {t(status === 'finished' ? ended : status)}
    </Badge>
  );
}

export function useFilterName(): (retraction: RetractionOut) => string {
  const t = useTranslations('retractions.named');
  const format = useFormatter();
  const timeOf = (at: string): string => format.dateTime(new Date(at), { dateStyle: 'medium', timeStyle: 'short' });
  return ({ eventTypes, tag, byText, since, until }) =>
    [
      eventTypes?.join(', '),
      tag && t('tag', { tag }),
      byText && t('text'),
      since && t('since', { time: timeOf(since) }),
      until && t('until', { time: timeOf(until) }),
    ]
      .filter(Boolean)
      .join(' · ') || t('everything');
}

export function RetractionPage(): ReactNode {
  const t = useTranslations('retractions');
  const filterName = useFilterName();
  return (
    <Loaded query={useRetraction(useParams<{ retraction: string }>().retraction)}>
      {(retraction) => (
        <Page
          title={filterName(retraction)}
          badge={<StatusBadge retraction={retraction} />}
          back={{ href: RETRACTIONS_PATH, label: t('title') }}
          description={
            <>
              {retraction.appName ?? t('allApplications')} · <ExactTime at={retraction.createdAt} />
            </>
          }
        >
          <Outcome retraction={retraction} />
          <HoldsCard onlyIfHeld />
          {retraction.status !== 'running' && <Reached retraction={retraction} />}
        </Page>
      )}
    </Loaded>
  );
}
