'use client';

import { ArrowUp, SearchX, Send } from 'lucide-react';
import { useFormatter, useTranslations } from 'next-intl';
import Link from 'next/link';
import { type ReactNode, use } from 'react';
import { ApplicationContext, useApp } from '@/components/data/use-viewer';
import { Button } from '@/components/ui/button';
import { useCount } from '@/components/ui/numbers';
import { Empty, Loaded, Loading, LoadMore, NoMatch } from '@/components/ui/states';
import { DeliveryTable } from './delivery-table';
import { useDeliveryFilter } from './filter';
import { FilterBar } from './filter-bar';
import { useDeliveries } from './use-deliveries';
import { useSteadyRows } from './use-steady-rows';

/** The deliveries of one endpoint, of one application or, outside any, of all, with their filters. It fills a flush card. */
export function DeliveryList({ endpointId }: { endpointId?: string }): ReactNode {
  const t = useTranslations('deliveries');
  const format = useFormatter();
  const count = useCount();
  const app = use(ApplicationContext);
  const filter = useDeliveryFilter();
  const { list, inGroups, rows, outdated, newer, showNewer, edition, leave } = useDeliveries({
    ...filter.query,
    ...(endpointId && { endpoint_id: endpointId }),
  });
  const steady = useSteadyRows(rows, edition);

  function withoutRows(): ReactNode {
    if (outdated) return <Loading />;
    if (list.hasNextPage) return <Empty icon={SearchX} title={t('noMatchYet')} />;
    if (filter.active) return <NoMatch onClear={filter.clear} />;
    return (
      <Empty icon={Send} title={t('none.title')}>
        {t('none.description')}
      </Empty>
    );
  }

  return (
    <>
      <FilterBar rows={rows} byEndpoint={app !== null && !endpointId} />
      {inGroups && <p className="border-b bg-sunken px-4 py-2.5 text-muted">{t('all.inGroups')}</p>}
      <div aria-live="polite" className="sticky top-14 z-10 flex h-0 justify-center lg:top-3">
        {newer.count > 0 && (
          <Button
            size="sm"
            variant="primary"
            icon={ArrowUp}
            onClick={showNewer}
            className="mt-1 animate-appear rounded-full!"
          >
            {t('newer', { count: count(newer) })}
          </Button>
        )}
      </div>
      <Loaded query={{ ...list, isPlaceholderData: outdated }}>
        {({ pages }) => {
          const searchedTo = pages.at(-1)?.searchedTo;
          const namesMessage = pages[0] && 'messages' in pages[0] && pages[0].messages.length > 0;
          return (
            <>
              {steady.rows.length > 0 ? (
                <div {...steady.handlers}>
                  <DeliveryTable
                    rows={steady.rows}
                    hasLeft={steady.hasLeft}
                    showEndpoint={!endpointId}
                    onOpen={leave}
                  />
                </div>
              ) : (
                withoutRows()
              )}
              {!outdated && namesMessage && <MessageLookUp q={filter.values.q} onOpen={leave} />}
              {searchedTo && list.hasNextPage ? (
                <div className="flex flex-wrap items-center justify-center gap-3 border-t p-2 text-muted">
                  {t('searchedTo', {
                    time: format.dateTime(new Date(searchedTo), { dateStyle: 'medium', timeStyle: 'short' }),
                  })}
                  <Button size="sm" busy={list.isFetchingNextPage} onClick={() => void list.fetchNextPage()}>
                    {t('searchFurther')}
                  </Button>
                </div>
              ) : (
                <LoadMore query={list} />
              )}
            </>
          );
        }}
      </Loaded>
    </>
  );
}

/** A message that every endpoint filtered out has no delivery to find. */
function MessageLookUp({ q, onOpen }: { q: string; onOpen: (appId: string) => void }): ReactNode {
  const t = useTranslations('deliveries');
  const { app, path } = useApp();
  const link = (text: ReactNode): ReactNode => (
    <Link
      href={`${path}/messages/${encodeURIComponent(q)}`}
      prefetch={false}
      onClick={() => onOpen(app.id)}
      className="link"
    >
      {text}
    </Link>
  );
  return <p className="border-t px-4 py-2.5 text-center wrap-anywhere text-muted">{t.rich('lookUp', { q, link })}</p>;
}
