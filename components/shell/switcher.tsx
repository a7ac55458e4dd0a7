'use client';

import { Boxes, Check, ChevronsUpDown } from 'lucide-react';
import { useLocale, useTranslations } from 'next-intl';
import Link from 'next/link';
import { Popover } from 'radix-ui';
import { type ReactNode, use, useState } from 'react';
import { useRead } from '@/components/data/read';
import { ApplicationContext } from '@/components/data/use-viewer';
import { SearchBox } from '@/components/ui/search-box';
import { Loaded } from '@/components/ui/states';

const CHOICE = 'flex h-8 items-center gap-2 rounded-md px-2 -outline-offset-2 hover:bg-sunken';

export function Switcher(): ReactNode {
  const t = useTranslations('shell');
  const locale = useLocale();
  const app = use(ApplicationContext);
  return (
    <Popover.Root>
      <Popover.Trigger
        title={t('switchApplication')}
        className="flex h-11 w-full items-center gap-2.5 rounded-lg border bg-surface px-2 text-left shadow-card hover:border-line-strong"
      >
        <span aria-hidden className="grid size-7 shrink-0 place-items-center rounded-md bg-sunken font-semibold">
          {app ? [...app.name][0]?.toLocaleUpperCase(locale) : <Boxes className="text-muted" />}
        </span>
        <span className="min-w-0 grow leading-4">
          <span className="block truncate font-medium">{app?.name ?? t('allApplications')}</span>
          {app && <span className="block truncate text-xs text-muted">{t(`environments.${app.environment}`)}</span>}
        </span>
        <ChevronsUpDown className="size-3.5 text-muted" />
      </Popover.Trigger>
      <Popover.Content
        aria-label={t('switchApplication')}
        align="start"
        sideOffset={6}
        className="z-50 w-64 animate-appear rounded-lg border bg-surface shadow-float outline-none"
      >
        <Choices currentId={app?.id} />
      </Popover.Content>
    </Popover.Root>
  );
}

function Choices({ currentId }: { currentId: string | undefined }): ReactNode {
  const t = useTranslations('shell');
  const [q, setQ] = useState('');
  const applications = useRead('/overview/application', {
    query: { q, limit: 8 },
    keep: true,
  });
  return (
    <>
      <SearchBox label={t('findApplication')} value={q} onSearch={setQ} className="m-2" />
      <div className="px-1 pb-1">
        <Loaded query={applications}>
          {({ data }) =>
            data.length === 0 ? (
              <p className="p-2 text-muted">{t('noApplication')}</p>
            ) : (
              data.map(({ id, name }) => (
                <Popover.Close key={id} asChild>
                  <Link href={`/app/${id}`} prefetch={false} className={CHOICE}>
                    <span className="grow truncate">{name}</span>
                    {id === currentId && <Check className="text-accent" />}
                  </Link>
                </Popover.Close>
              ))
            )
          }
        </Loaded>
      </div>
      <div className="border-t p-1">
        <Popover.Close asChild>
          <Link href="/" className={CHOICE}>
            <Boxes className="text-muted" />
            {t('allApplications')}
          </Link>
        </Popover.Close>
      </div>
    </>
  );
}
