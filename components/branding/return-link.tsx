'use client';

import { ArrowLeft } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useFramed } from '@/components/shell/embedded';
import { useBrand } from './use-brand';

/** Back to the operator's product. Whoever sees the portal in a frame is there already. */
export function ReturnLink(): ReactNode {
  const t = useTranslations('shell');
  const [{ returnUrl }, framed] = [useBrand(), useFramed()];
  if (!returnUrl || framed) return null;
  return (
    <a href={returnUrl} className="flex h-8 min-w-0 shrink-0 items-center gap-2.5 rounded-md px-2 hover:bg-sunken">
      <ArrowLeft className="text-muted" />
      <span className="truncate">{t('return')}</span>
    </a>
  );
}
