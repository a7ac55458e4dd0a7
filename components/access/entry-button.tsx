'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useRead } from '@/components/data/read';
import { ButtonLink } from '@/components/ui/button';
import { entryLink } from '@/policy/entry';

interface EntryButtonProps {
  path: string | null;
  variant?: 'primary' | 'secondary';
}

/** Leads to `path` through the operator's own page, where the server has one and the path is inside an application. */
export function EntryButton({ path, variant = 'primary' }: EntryButtonProps): ReactNode {
  const t = useTranslations('access');
  const href = entryLink(useRead('/auth/options').data?.entryUrl, path ?? '');
  return (
    href && (
      <ButtonLink variant={variant} href={href} target="_top" prefetch={false} className="h-auto min-h-8 py-1">
        <span className="min-w-0 wrap-anywhere whitespace-normal">
          {t('enterThrough', { host: new URL(href).host })}
        </span>
      </ButtonLink>
    )
  );
}
