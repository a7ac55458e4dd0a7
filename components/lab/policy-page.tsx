'use client';

import { FlaskConical } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import { withQuery } from '@/client/client';
import { useIsOpen } from '@/components/branding/use-brand';
import { useRead, useWholeList } from '@/components/data/read';
import { useApp } from '@/components/data/use-viewer';
import { endpointName } from '@/components/endpoints/name';
import { Badge } from '@/components/ui/badge';
import { Banner } from '@/components/ui/banner';
import { ButtonLink } from '@/components/ui/button';
import { Page } from '@/components/ui/page';
import { Loaded } from '@/components/ui/states';
import { Segmented } from '@/components/ui/tabs';
import { ContractView, CopyContract } from './contract-view';

export function PolicyPage(): ReactNode {
  const isOpen = useIsOpen();
  const t = useTranslations('lab.policy');
  const { app, path, params } = useApp();
  const [asked, setAsked] = useQueryState('policy');
  const endpoints = useWholeList('/app/{app_id}/endpoint', { params });
  const names = [...new Set([app.policy, ...(endpoints.data ?? []).flatMap(({ policy }) => policy ?? [])])];
  const name = names.find((each) => each === asked) ?? app.policy;
  const own = useRead('/policy/{name}', { params: { name } });
  const ofApp = useRead('/policy/{name}', { params: { name: app.policy } });
  // An endpoint is under its application's cap, whatever its own policy says.
  const contract = own.data &&
    ofApp.data &&
    endpoints.data && { name, document: { ...own.data.document, cap: ofApp.data.document.cap } };
  const missing = [endpoints, ofApp].find(({ data }) => !data) ?? own;
  const followers = (endpoints.data ?? []).filter(({ policy }) => policy === name).map(endpointName);

  return (
    <Page
      title={t('title')}
      badge={<Badge mono>{name}</Badge>}
      description={t('description')}
      actions={
        <>
          {contract && <CopyContract {...contract} />}
          {isOpen('lab') && (
            <ButtonLink
              size="sm"
              icon={FlaskConical}
              href={withQuery(`${path}/lab`, { policies: name === app.policy ? null : [name, app.policy] })}
            >
              {t('try')}
            </ButtonLink>
          )}
        </>
      }
    >
      {names.length > 1 && (
        <Segmented
          label={t('title')}
          value={name}
          onChange={(next) => void setAsked(next === app.policy ? null : next)}
          options={names.map((value) => ({ value, label: value }))}
        />
      )}
      {name !== app.policy && (
        <Banner tone="accent" title={t('followedBy', { endpoints: followers.join(', ') })}>
          {t('capStays', { policy: app.policy })}
        </Banner>
      )}
      <Loaded query={{ data: contract, error: missing.error, refetch: missing.refetch }}>
        {(loaded) => <ContractView {...loaded} />}
      </Loaded>
    </Page>
  );
}
