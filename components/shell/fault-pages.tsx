'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Button, ButtonLink } from '@/components/ui/button';
import { Envelope } from './public-frame';

export function NotFoundPage(): ReactNode {
  const t = useTranslations('shell.notFound');
  return (
    <Envelope title={t('title')} description={t('description')}>
      <ButtonLink href="/" variant="primary">
        {t('action')}
      </ButtonLink>
    </Envelope>
  );
}

export function CrashedPage(): ReactNode {
  const t = useTranslations('shell.crashed');
  return (
    <Envelope title={t('title')} description={t('description')}>
      <Button variant="primary" onClick={() => location.reload()}>
        {t('action')}
      </Button>
    </Envelope>
  );
}
