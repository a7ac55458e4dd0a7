'use client';

import clsx from 'clsx';
import { Check } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { EndpointActivityOut } from '@/api/schemas/insights';
import { useIsOpen } from '@/components/branding/use-brand';
import { useApp } from '@/components/data/use-viewer';
import { DeliveryList } from '@/components/deliveries/delivery-list';
import { AddEndpoint } from '@/components/endpoints/endpoint-form';
import { ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';

const STEPS = ['add', 'test', 'arrive'] as const;

/** The way from nothing to a first delivery. The list under it shows that delivery as it arrives. */
export function FirstRun({ endpoint }: { endpoint: EndpointActivityOut | undefined }): ReactNode {
  const isOpen = useIsOpen();
  const t = useTranslations('overview.firstRun');
  const { path, canWrite } = useApp();
  const current = endpoint ? 1 : 0;
  const actions = {
    add: canWrite && !endpoint && <AddEndpoint />,
    test: endpoint && (
      <ButtonLink variant="primary" href={`${path}/endpoints/${endpoint.endpointId}`}>
        {t('test.action')}
      </ButtonLink>
    ),
    arrive: isOpen('guide') && <ButtonLink href={`${path}/guide`}>{t('arrive.action')}</ButtonLink>,
  };
  return (
    <>
      <Card title={t('title')} flush>
        <ol className="grid grid-cols-1 max-md:divide-y md:grid-cols-3 md:divide-x">
          {STEPS.map((step, index) => (
            <li
              key={step}
              aria-current={index === current ? 'step' : undefined}
              className="flex flex-col items-start gap-1 p-5"
            >
              <span
                className={clsx(
                  'mb-2 grid size-7 place-items-center rounded-full text-xs font-semibold',
                  index < current && 'bg-good-soft text-good',
                  index === current && 'bg-accent text-on-accent',
                  index > current && 'border border-dashed border-line-strong text-muted',
                )}
              >
                {index < current ? <Check /> : index + 1}
              </span>
              <h3 className="font-semibold">{t(`${step}.title`)}</h3>
              <p className="mb-2 grow text-muted">{t(`${step}.description`)}</p>
              {actions[step]}
            </li>
          ))}
        </ol>
      </Card>
      {endpoint && (
        <Card flush>
          <DeliveryList />
        </Card>
      )}
    </>
  );
}
