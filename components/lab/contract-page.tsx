'use client';

import { useParams } from 'next/navigation';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { ContractOut } from '@/api/schemas/lab';
import { useApi } from '@/components/data/use-api';
import { PublicFrame } from '@/components/shell/public-frame';
import { Page } from '@/components/ui/page';
import { Loaded } from '@/components/ui/states';
import { ContractView, CopyContract } from './contract-view';

export function ContractPage(): ReactNode {
  const t = useTranslations('lab.contract');
  const { name } = useParams<{ name: string }>();
  const contract = useApi<ContractOut>(`/contract/${name}`);
  return (
    <PublicFrame>
      <Page
        title={t('title', { name })}
        description={t('description')}
        actions={contract.data && <CopyContract {...contract.data} />}
      >
        <Loaded query={contract}>{(policy) => <ContractView {...policy} />}</Loaded>
      </Page>
    </PublicFrame>
  );
}
