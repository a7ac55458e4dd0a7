'use client';

import { Globe, Plus } from 'lucide-react';
import { useFormatter, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { PolicyOut } from '@/api/schemas/policy';
import { useWholeList } from '@/components/data/read';
import { useMayOperate } from '@/components/data/use-viewer';
import { Badge } from '@/components/ui/badge';
import { Banner } from '@/components/ui/banner';
import { Button, ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Page } from '@/components/ui/page';
import { Loaded } from '@/components/ui/states';
import { type Column, RowLink, Table } from '@/components/ui/table';
import { useDuration } from '@/components/ui/time';
import { type PlannedAttempt, scheduleOf } from '@/policy/contract/schedule';
import { compilePolicy } from '@/policy/schema';
import { OutageSurvived } from './outage-survived';
import { useReach } from './use-reach';

export function PoliciesPage(): ReactNode {
  const t = useTranslations('lab');
  const format = useFormatter();
  const duration = useDuration();
  const policies = useWholeList('/policy');
  const reach = useReach();
  const schedule = ({ document }: PolicyOut): PlannedAttempt[] => scheduleOf(compilePolicy(document));
  const count = (value: number | undefined): string => (value === undefined ? '–' : format.number(value));

  const columns: Column<PolicyOut>[] = [
    {
      header: t('policies.name'),
      grow: true,
      cell: ({ name, preset }) => (
        <div className="flex flex-wrap items-center gap-x-2">
          <RowLink href={`/operator/policies/${name}`}>{name}</RowLink>
          {preset && <Badge>{t('policies.preset')}</Badge>}
          {reach.of(name)?.public && (
            <Badge tone="accent" icon={Globe}>
              {t('policies.public')}
            </Badge>
          )}
        </div>
      ),
    },
    { header: t('policies.attempts'), from: 'lg', align: 'right', cell: (policy) => count(schedule(policy).length) },
    {
      header: t('policies.window'),
      from: 'lg',
      align: 'right',
      cell: (policy) => duration(schedule(policy).at(-1)?.at ?? 0),
    },
    {
      header: t('outage.label'),
      from: 'sm',
      align: 'right',
      cell: ({ document }) => <OutageSurvived document={document} />,
    },
    {
      header: t('policies.applications'),
      from: 'md',
      align: 'right',
      cell: ({ name }) => count(reach.of(name)?.applications),
    },
    { header: t('policies.endpoints'), align: 'right', cell: ({ name }) => count(reach.of(name)?.endpoints) },
  ];

  const canWrite = useMayOperate();
  return (
    <Page
      title={t('policies.title')}
      description={t('policies.description')}
      actions={
        canWrite && (
          <ButtonLink variant="primary" icon={Plus} href="/operator/policies/standard">
            {t('policies.new')}
          </ButtonLink>
        )
      }
    >
      {reach.state === 'failed' && policies.data && (
        <Banner
          tone="warn"
          role="status"
          title={t('policies.reachUnknown')}
          actions={
            <Button size="sm" onClick={reach.retry}>
              {t('policies.tryAgain')}
            </Button>
          }
        />
      )}
      <Card flush>
        <Loaded query={policies}>
          {(rows) => <Table label={t('policies.title')} columns={columns} rows={rows} rowKey={({ name }) => name} />}
        </Loaded>
      </Card>
      <p className="text-xs text-muted max-sm:hidden">
        {t('outage.label')}: {t('outage.method')}
      </p>
    </Page>
  );
}
