'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useRead } from '@/components/data/read';
import { useApp } from '@/components/data/use-viewer';
import { Card } from '@/components/ui/card';
import { CopyButton } from '@/components/ui/copy';

/** Nothing, unless the operator has named some. */
export function SourceIpsCard(): ReactNode {
  const t = useTranslations('credentials.sourceIps');
  const { params } = useApp();
  const addresses = useRead('/app/{app_id}/source-ips', { params }).data?.sourceIps ?? [];
  if (addresses.length === 0) return null;
  return (
    <Card
      title={t('title')}
      description={t('description')}
      actions={<CopyButton text={addresses.join('\n')}>{t('copy')}</CopyButton>}
    >
      <ul className="flex flex-wrap gap-x-6 gap-y-1 font-mono text-xs wrap-anywhere">
        {addresses.map((address) => (
          <li key={address}>{address}</li>
        ))}
      </ul>
    </Card>
  );
}
