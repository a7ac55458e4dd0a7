'use client';

import { Lock } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useApp, useMe } from '@/components/data/use-viewer';
import { Card } from '@/components/ui/card';
import { Page } from '@/components/ui/page';
import { Empty } from '@/components/ui/states';
import { mayGrantAccess } from '@/policy/access';
import { Keys } from './keys';

export function TokensPage(): ReactNode {
  const t = useTranslations('access.tokens');
  const me = useMe();
  const { app, params } = useApp();
  if (mayGrantAccess(me, me.roles[app.id])) return <Keys params={params} />;
  return (
    <Page title={t('title')} description={t('description')}>
      <Card flush>
        <Empty icon={Lock} title={t('locked')}>
          {t('lockedHint')}
        </Empty>
      </Card>
    </Page>
  );
}
