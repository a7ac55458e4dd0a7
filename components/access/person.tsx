'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useMe } from '@/components/data/use-viewer';
import { Badge } from '@/components/ui/badge';

interface PersonProps {
  id: string;
  email: string;
  operator?: boolean;
  readOnly?: boolean;
}

export function Person({ id, email, operator, readOnly }: PersonProps): ReactNode {
  const t = useTranslations('access');
  const me = useMe();
  return (
    <div className="flex flex-wrap items-center gap-x-2">
      <span className="min-w-0 font-medium wrap-anywhere">{email}</span>
      {operator && <Badge tone="accent">{t(readOnly ? 'role.readOnlyOperator' : 'role.operator')}</Badge>}
      {id === me.id && <Badge>{t('you')}</Badge>}
    </div>
  );
}
