'use client';

import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import clsx from 'clsx';
import { CloudAlert, FileQuestion, Inbox, Lock, type LucideIcon, SearchX } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { ApiError } from '@/client/api-error';
import { useErrorText } from '@/components/data/error-text';
import { isShutOut } from '@/components/data/query-client';
import { Button } from './button';

export function Loading({ rows = 4 }: { rows?: number }): ReactNode {
  const t = useTranslations('ui');
  return (
    <div role="status" aria-busy aria-label={t('loading')} className="grid animate-pulse gap-4 p-4">
      {Array.from({ length: rows }, (_, row) => (
        <div key={row} className="h-4 rounded-sm bg-line" style={{ width: `${92 - ((row * 17) % 40)}%` }} />
      ))}
    </div>
  );
}

interface EmptyProps {
  icon?: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

/** Nothing yet: says what will be here, and offers the first step. */
export function Empty({ icon: Icon = Inbox, title, action, children }: EmptyProps): ReactNode {
  return (
    <div className="flex flex-col items-center px-6 py-12 text-center">
      <span className="mb-3 grid size-11 -rotate-6 place-items-center rounded-full border border-dashed border-line-strong text-muted">
        <Icon className="size-5" />
      </span>
      <p className="font-semibold">{title}</p>
      {children && <div className="mt-1 max-w-sm wrap-anywhere text-muted">{children}</div>}
      {action && <div className="mt-4">{action}</div>}
    </div>
  );
}

export function NoMatch({ onClear }: { onClear: () => void }): ReactNode {
  const t = useTranslations('ui');
  return (
    <Empty icon={SearchX} title={t('noMatch')} action={<Button onClick={onClear}>{t('clearFilters')}</Button>}>
      {t('noMatchHint')}
    </Empty>
  );
}

export function Failed({ error, onRetry }: { error: Error; onRetry: () => void }): ReactNode {
  const t = useTranslations('ui');
  const reason = useErrorText()(error);
  const status = error instanceof ApiError ? error.status : null;
  return (
    <div role="alert">
      {status === 404 ? (
        <Empty icon={FileQuestion} title={t('notFound')}>
          {t('notFoundHint')}
        </Empty>
      ) : status === 401 || status === 403 ? (
        <Empty icon={Lock} title={t('noAccess')}>
          {reason}
        </Empty>
      ) : (
        <Empty icon={CloudAlert} title={t('failed')} action={<Button onClick={onRetry}>{t('tryAgain')}</Button>}>
          {reason}
        </Empty>
      )}
    </div>
  );
}

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: Error | null; refetch: () => unknown; isPlaceholderData?: boolean };
  children: (data: Data) => ReactNode;
}

/**
 * Loading, failed, or its children with the data. Data already on screen outlives a poll that gets no answer.
 * What is kept from an earlier query is dimmed and marked busy.
 */
export function Loaded<Data>({ query, children }: LoadedProps<Data>): ReactNode {
  if (query.error && (query.data === undefined || query.isPlaceholderData || isShutOut(query.error))) {
    return <Failed error={query.error} onRetry={() => void query.refetch()} />;
  }
  if (query.data === undefined) return <Loading />;
  return (
    <div
      aria-busy={query.isPlaceholderData || undefined}
      inert={query.isPlaceholderData}
      className={clsx('contents', query.isPlaceholderData && '*:opacity-40')}
    >
      {children(query.data)}
    </div>
  );
}

export function LoadMore({ query }: { query: UseInfiniteQueryResult }): ReactNode {
  const t = useTranslations('ui');
  if (!query.hasNextPage) return null;
  return (
    <div className="flex justify-center border-t p-2">
      <Button variant="ghost" busy={query.isFetchingNextPage} onClick={() => void query.fetchNextPage()}>
        {t('loadMore')}
      </Button>
    </div>
  );
}
