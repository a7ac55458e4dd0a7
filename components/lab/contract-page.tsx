'use client';

import { useParams } from 'next/navigation';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useRead } from '@/components/data/read';
import { PublicFrame } from '@/components/shell/public-frame';
import { Page } from '@/components/ui/page';
import { Loaded } from '@/components/ui/states';
import { ContractView, CopyContract } from './contract-view';

export function ContractPage(): ReactNode {
  const t = useTranslations('lab.contract');
  const { name } = useParams<{ name: string }>();
  const contract = useRead('/contract/{name}', { params: { name } });
  return (
    <PublicFrame>
      <Page
        title={t('title', { name: contract.data?.name ?? name })}
        description={t('description')}
        actions={contract.data && <CopyContract {...contract.data} />}
      >
        <Loaded query={contract}>{(policy) => <ContractView {...policy} />}</Loaded>
      </Page>
    </PublicFrame>
  );
}
