'use client';

import { Archive, ArchiveRestore, Pencil, Plus, Trash2 } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useAction } from '@/components/data/action';
import { Button } from '@/components/ui/button';
import { Confirm } from '@/components/ui/confirm';
import { Dialog } from '@/components/ui/dialog';
import { Page } from '@/components/ui/page';
import { Catalog } from './catalog';
import type { StoredType } from './event-type-card';
import { EventTypeForm } from './event-type-form';

function Actions({ stored }: { stored: StoredType }): ReactNode {
  const t = useTranslations('catalog.editor');
  const ui = useTranslations('ui');
  const { name, archived } = stored.type;
  const params = { event_type_name: name };
  const toggle = useAction(
    (api) => api('PATCH /event-type/{event_type_name}', { params, body: { archived: !archived } }),
    {
      done: (type) => t(type.archived ? 'archivedDone' : 'restored', { name }),
    },
  );
  return (
    <>
      <Dialog
        wide
        title={t('editTitle', { name })}
        trigger={
          <Button size="sm" icon={Pencil}>
            {ui('edit')}
          </Button>
        }
      >
        {(close) => <EventTypeForm stored={stored} close={close} />}
      </Dialog>
      <Button size="sm" icon={archived ? ArchiveRestore : Archive} busy={toggle.busy} onClick={() => toggle.run()}>
        {t(archived ? 'restore' : 'archive')}
      </Button>
      <Confirm
        trigger={<Button size="sm" variant="ghost" icon={Trash2} aria-label={ui('delete')} />}
        title={t('deleteTitle', { name })}
        description={t('deleteHint')}
        action={ui('delete')}
        onConfirm={(api) => api('DELETE /event-type/{event_type_name}', { params, query: { expunge: true } })}
      />
    </>
  );
}

export function EventTypesPage(): ReactNode {
  const t = useTranslations('catalog.editor');
  const add = (
    <Dialog
      wide
      title={t('add')}
      trigger={
        <Button variant="primary" icon={Plus}>
          {t('add')}
        </Button>
      }
    >
      {(close) => <EventTypeForm close={close} />}
    </Dialog>
  );
  return (
    <Page title={t('title')} description={t('intro')} actions={add}>
      <Catalog empty={{ hint: t('emptyHint') }} withArchived actionsFor={(stored) => <Actions stored={stored} />} />
    </Page>
  );
}
