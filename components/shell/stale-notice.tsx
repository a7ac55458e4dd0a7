'use client';

import { notifyManager, type Query, useQueryClient } from '@tanstack/react-query';
import { CloudAlert } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { type ReactNode, useSyncExternalStore } from 'react';
import { isPassing } from '@/components/data/query-client';
import { Banner } from '@/components/ui/banner';

function isStale(query: Query): boolean {
  const { data, error } = query.state;
  return query.isActive() && data !== undefined && error !== null && isPassing(error);
}

/** What is on screen outlives a poll that fails, and without this an old "Healthy" would pass for news. */
export function StaleNotice(): ReactNode {
  const t = useTranslations('shell');
  const cache = useQueryClient().getQueryCache();
  const stale = useSyncExternalStore(
    (onChange) => cache.subscribe(notifyManager.batchCalls(onChange)),
    () => cache.getAll().some(isStale),
    () => false,
  );
  return (
    stale && (
      <div className="mb-5">
        <Banner role="alert" tone="warn" icon={CloudAlert} title={t('stale')} />
      </div>
    )
  );
}
