'use client';

import { FlaskConical } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { EndpointOut } from '@/api/schemas/endpoint';
import type { PolicyOut } from '@/api/schemas/policy';
import { useApi } from '@/components/data/use-api';
import { useUrlState } from '@/components/data/use-url-state';
import { useApp } from '@/components/data/use-viewer';
import { useWholeList } from '@/components/data/use-whole-list';
import { endpointName } from '@/components/endpoints/name';
import { Badge } from '@/components/ui/badge';
import { Banner } from '@/components/ui/banner';
import { ButtonLink } from '@/components/ui/button';
import { Page } from '@/components/ui/page';
import { Loaded } from '@/components/ui/states';
import { Segmented } from '@/components/ui/tabs';
import { ContractView, CopyContract } from './contract-view';

export function PolicyPage(): ReactNode {
  const t = useTranslations('lab.policy');
  const { app, path } = useApp();
  const [{ policy: asked }, setUrl] = useUrlState({ policy: app.policy });
  const endpoints = useWholeList<EndpointOut>(`${path}/endpoint`).data ?? [];
  const names = [...new Set([app.policy, ...endpoints.flatMap(({ policy }) => policy ?? [])])];
  const name = names.includes(asked) ? asked : app.policy;
  const policy = useApi<PolicyOut>(`/policy/${name}`);
  const followers = endpoints.filter((endpoint) => endpoint.policy === name).map(endpointName);

  return (
    <Page
      title={t('title')}
      badge={<Badge mono>{name}</Badge>}
      description={t('description')}
      actions={
        <>
          {policy.data && <CopyContract {...policy.data} />}
          <ButtonLink size="sm" icon={FlaskConical} href={`${path}/lab`}>
            {t('try')}
          </ButtonLink>
        </>
      }
    >
      {names.length > 1 && (
        <Segmented
          label={t('title')}
          value={name}
          onChange={(next) => setUrl({ policy: next })}
          options={names.map((value) => ({ value, label: value }))}
        />
      )}
      {name !== app.policy && (
        <Banner tone="accent" title={t('followedBy', { endpoints: followers.join(', ') })}>
          {t('capStays', { policy: app.policy })}
        </Banner>
      )}
      <Loaded query={policy}>{(loaded) => <ContractView {...loaded} />}</Loaded>
    </Page>
  );
}
