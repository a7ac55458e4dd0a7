'use client';

import clsx from 'clsx';
import { ArrowDownToLine, History, type LucideIcon } from 'lucide-react';
import { useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { EndpointActivityOut, OverviewOut } from '@/api/schemas/insights';
import { useApp } from '@/components/data/use-viewer';
import { HEALTH_LOOKS, UNCONFIRMED_LOOK, wasStoppedByHand } from '@/components/endpoints/health-badge';
import { endpointName } from '@/components/endpoints/name';
import { Remedy } from '@/components/endpoints/remedies';
import { Banner } from '@/components/ui/banner';
import { ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { useCountValues } from '@/components/ui/numbers';
import { RelativeTime } from '@/components/ui/time';
import { type Tone, TONES } from '@/components/ui/tone';
import { diagnose } from '@/policy/diagnosis';

/** What needs someone, each with the one thing to do about it. */
export function Attention({ overview: { endpoints, dropped } }: { overview: OverviewOut }): ReactNode {
  const t = useTranslations('overview.attention');
  const countValues = useCountValues();
  const { path } = useApp();
  const needy = endpoints.filter(
    ({ state, confirmed, missed, recoveryId }) => state !== 'healthy' || !confirmed || missed.count > 0 || recoveryId,
  );
  if (needy.length === 0) return <Banner tone="good" title={t('allWell', { count: endpoints.length })} />;
  return (
    <Card title={t('title')} flush>
      <ul className="divide-y">
        {needy.map((endpoint) => (
          <EndpointItem key={endpoint.endpointId} endpoint={endpoint} />
        ))}
        {dropped.count > 0 && (
          <Item
            tone="warn"
            icon={ArrowDownToLine}
            title={t('dropped', countValues(dropped))}
            action={<ButtonLink href={`${path}/deliveries?status=missed,dropped`}>{t('seeThem')}</ButtonLink>}
          >
            {t('droppedHint')}
          </Item>
        )}
      </ul>
    </Card>
  );
}

function EndpointItem({ endpoint }: { endpoint: EndpointActivityOut }): ReactNode {
  const t = useTranslations('overview.attention');
  const countValues = useCountValues();
  const { path, params, canWrite } = useApp();
  const { endpointId, state, confirmed, missed, pending, recoveryId, lastSuccessAt } = endpoint;
  const href = `${path}/endpoints/${endpointId}`;
  const trouble = state !== 'healthy' ? state : recoveryId ? 'recovering' : confirmed ? 'missed' : 'unconfirmed';
  const remedy = canWrite && (trouble === 'paused' ? 'resume' : trouble === 'missed' && 'recover');
  const link = (text: ReactNode): ReactNode => (
    <Link href={href} className="hover:underline">
      {text}
    </Link>
  );

  return (
    <Item
      {...(trouble === 'unconfirmed'
        ? UNCONFIRMED_LOOK
        : state === 'healthy'
          ? { tone: 'accent', icon: History }
          : HEALTH_LOOKS[state])}
      title={t.rich(`troubles.${trouble}`, { name: endpointName(endpoint), link })}
      action={
        remedy ? (
          <Remedy key={remedy} name={remedy} params={{ ...params, endpoint_id: endpointId }} variant="secondary" />
        ) : (
          <ButtonLink href={href}>{t(state === 'healthy' ? 'open' : 'seeWhy')}</ButtonLink>
        )
      }
    >
      {state !== 'healthy' && <Cause endpoint={endpoint} />}
      {missed.count > 0 && t('missed', countValues(missed))} {pending.count > 0 && t('pending', countValues(pending))}{' '}
      {lastSuccessAt ? t.rich('lastSuccess', { time: () => <RelativeTime at={lastSuccessAt} /> }) : t('neverSucceeded')}
    </Item>
  );
}

/** The first line of the diagnosis that the endpoint's page gives. */
function Cause({ endpoint }: { endpoint: EndpointActivityOut }): ReactNode {
  const t = useTranslations('deliveries.diagnoses');
  const { lastError, confirmed } = endpoint;
  if (!lastError || lastError.oldUrl || confirmed || wasStoppedByHand(endpoint)) return null;
  return (
    <span className="mb-0.5 block text-sm text-ink">
      {t(`${diagnose(lastError)}.cause`, { result: lastError.result })}
    </span>
  );
}

interface ItemProps {
  tone: Tone;
  icon: LucideIcon;
  title: ReactNode;
  action: ReactNode;
  children: ReactNode;
}

function Item({ tone, icon: Icon, title, action, children }: ItemProps): ReactNode {
  return (
    <li className="flex items-center gap-3 px-4 py-3">
      <span
        className={clsx(
          'grid size-8 shrink-0 place-items-center rounded-full max-sm:hidden',
          TONES[tone].fill,
          TONES[tone].text,
        )}
      >
        <Icon />
      </span>
      <div className="min-w-0 grow wrap-anywhere">
        <p className="font-medium">{title}</p>
        <p className="text-xs text-muted">{children}</p>
      </div>
      {action}
    </li>
  );
}
