'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { ApiError } from '@/components/data/api';
import { Banner } from '@/components/ui/banner';

/** Why a form was refused, in the viewer's language. `means` says what a status means for this form. */
export function Problem({ error, means = {} }: { error: Error | null; means?: Record<number, string> }): ReactNode {
  const t = useTranslations();
  if (!error) return null;
  const status = (error instanceof ApiError && error.status) || 503;
  const usual = status === 429 ? t('access.tooMany') : status >= 500 ? t('ui.unreachable') : error.message;
  return <Banner tone="bad" role="alert" title={means[status] ?? usual} />;
}
