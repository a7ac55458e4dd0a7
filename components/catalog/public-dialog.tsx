'use client';

import { Globe, Lock } from 'lucide-react';
import { useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { useAction } from '@/components/data/action';
import { useRead } from '@/components/data/read';
import { useMayOperate } from '@/components/data/use-viewer';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { Switch } from '@/components/ui/fields';
import { Loaded } from '@/components/ui/states';
import { SpecLink } from './public-catalog-page';

export function PublicDialog(): ReactNode {
  const t = useTranslations('catalog.public');
  const canWrite = useMayOperate();
  const query = useRead('/catalog/settings');
  const change = useAction((api, wanted: boolean) => api('PUT /catalog/settings', { body: { public: wanted } }), {
    done: (settings) => t(settings.public ? 'on' : 'off'),
  });
  return (
    <Dialog title={t('title')} trigger={<Button icon={query.data?.public ? Globe : Lock}>{t('title')}</Button>}>
      <Loaded query={query}>
        {(settings) => (
          <div className="grid grid-cols-1 gap-3">
            <Switch
              label={t('label')}
              hint={t('hint')}
              checked={settings.public}
              disabled={!canWrite}
              onCheckedChange={change.run}
            />
            {settings.public && (
              <p className="flex flex-wrap gap-x-5 gap-y-1">
                <Link href="/catalog" className="link">
                  {t('page')}
                </Link>
                <SpecLink />
              </p>
            )}
          </div>
        )}
      </Loaded>
    </Dialog>
  );
}
