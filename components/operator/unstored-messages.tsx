'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useCauseText } from '@/components/data/error-text';
import { useRead } from '@/components/data/read';
import { useMayOperate } from '@/components/data/use-viewer';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { Confirm } from '@/components/ui/confirm';
import { JsonBlock } from '@/components/ui/json-block';
import { Loaded } from '@/components/ui/states';
import { RelativeTime } from '@/components/ui/time';

// Each may hold a payload of 1 MiB. Discarding one brings up the next.
const SHOWN = 5;
const UNSTORED_LIVE_MS = 30_000;

export function UnstoredMessages({ count }: { count: number }): ReactNode {
  const t = useTranslations('catalog.backlog.unstored');
  const causeText = useCauseText();
  const canWrite = useMayOperate();
  const query = useRead('/unstored-message', { live: UNSTORED_LIVE_MS, query: { limit: SHOWN } });
  const list = (
    <Loaded query={query}>
      {({ data }) => (
        <ul className="grid grid-cols-1 gap-4">
          {data.map((message) => (
            <li key={message.id} className="grid grid-cols-1 gap-2">
              <div className="flex flex-wrap items-center justify-between gap-2">
                <div className="min-w-0 wrap-anywhere">
                  <p className="font-mono text-xs">
                    {[message.appId, message.eventType, message.eventId].filter(Boolean).join(' · ')}
                  </p>
                  <p>
                    {causeText({ ...message, field: [], text: message.detail })} {message.retrying && t('retrying')}{' '}
                    <RelativeTime at={message.failedAt} />
                  </p>
                </div>
                {canWrite && (
                  <Confirm
                    trigger={<Button size="sm">{t('discard')}</Button>}
                    title={t('discardTitle')}
                    description={t('discardHint')}
                    action={t('discard')}
                    onConfirm={(api) =>
                      api('DELETE /unstored-message/{unstored_id}', { params: { unstored_id: message.id } })
                    }
                  />
                )}
              </div>
              <JsonBlock label={t('payload')} text={message.payload} />
            </li>
          ))}
        </ul>
      )}
    </Loaded>
  );
  return (
    <Banner tone="bad" title={t('title', { count })} below={list}>
      <p>{t('hint')}</p>
    </Banner>
  );
}
