'use client';

import { Plus } from 'lucide-react';
import { useTranslations } from 'next-intl';
import Link from 'next/link';
import { type ReactNode, useState } from 'react';
import type { CatalogWarningOut } from '@/api/schemas/catalog';
import { useAction } from '@/components/data/action';
import { useCauseText } from '@/components/data/error-text';
import { useRead } from '@/components/data/read';
import { useMayOperate } from '@/components/data/use-viewer';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Dialog } from '@/components/ui/dialog';
import { Loaded } from '@/components/ui/states';
import { RelativeTime } from '@/components/ui/time';
import { EventTypeForm } from './event-type-form';
import { WARNINGS_LIVE_MS } from './warnings-banner';

const SHOWN = 4;

function Warning({ warning, onAdd }: { warning: CatalogWarningOut; onAdd: (name: string) => void }): ReactNode {
  const t = useTranslations('catalog.warnings');
  const [causeText, canWrite] = [useCauseText(), useMayOperate()];
  const dismiss = useAction((api) =>
    api('DELETE /catalog/warning/{warning_id}', { params: { warning_id: warning.id } }),
  );
  return (
    <li className="flex flex-wrap items-center justify-between gap-x-4 gap-y-2 px-4 py-2.5">
      <div className="min-w-0 grow basis-64 wrap-anywhere">
        <p>{causeText({ ...warning, field: [], text: warning.detail })}</p>
        <p className="text-xs text-muted">
          {t('count', { count: warning.count })} · <RelativeTime at={warning.lastAt} /> ·{' '}
          <Link href={`/app/${warning.appId}/messages/${warning.msgId}`} className="link underline">
            {t('latest')}
          </Link>
        </p>
      </div>
      {canWrite && (
        <div className="flex gap-2">
          {warning.reason === 'no-event-type' && (
            <Button size="sm" icon={Plus} onClick={() => onAdd(warning.eventType)}>
              {t('add')}
            </Button>
          )}
          <Button size="sm" variant="ghost" busy={dismiss.busy} onClick={() => dismiss.run()}>
            {t('dismiss')}
          </Button>
        </div>
      )}
    </li>
  );
}

/** Where published messages disagree with the catalog. Nothing shows while they do not. */
export function Warnings(): ReactNode {
  const t = useTranslations('catalog');
  const [all, setAll] = useState(false);
  const [adding, setAdding] = useState<string>();
  const query = useRead('/catalog/warning', { live: WARNINGS_LIVE_MS });
  const count = query.data?.data.length ?? 0;
  const more = count > SHOWN && (
    <Button size="sm" onClick={() => setAll(!all)}>
      {all ? t('warnings.fewer') : t('warnings.all', { count })}
    </Button>
  );
  return (
    <>
      {(count > 0 || query.isError) && (
        <Card flush title={t('warnings.title')} description={t('warnings.description')} actions={more}>
          <Loaded query={query}>
            {({ data }) => (
              <ul className="divide-y">
                {data.slice(0, all ? count : SHOWN).map((warning) => (
                  <Warning key={warning.id} warning={warning} onAdd={setAdding} />
                ))}
              </ul>
            )}
          </Loaded>
        </Card>
      )}
      {adding && (
        <Dialog wide open title={t('editor.add')} onOpenChange={() => setAdding(undefined)}>
          {(close) => <EventTypeForm name={adding} close={close} />}
        </Dialog>
      )}
    </>
  );
}
