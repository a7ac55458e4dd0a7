'use client';

import { Archive, ArchiveRestore, Pencil, Plus, Trash2 } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { EventTypeOut } from '@/api/schemas/event-type';
import { api } from '@/components/data/api';
import { useAction } from '@/components/data/use-api';
import { Button } from '@/components/ui/button';
import { Confirm } from '@/components/ui/confirm';
import { Dialog } from '@/components/ui/dialog';
import { Page } from '@/components/ui/page';
import { Catalog } from './catalog';
import { EventTypeForm } from './event-type-form';

function Actions({ type }: { type: EventTypeOut }): ReactNode {
  const t = useTranslations('catalog.editor');
  const ui = useTranslations('ui');
  const { name, archived } = type;
  const path = `/event-type/${name}`;
  const toggle = useAction(() => api('PATCH', path, { archived: !archived }), { done: ui('saved') });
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
        {(close) => <EventTypeForm type={type} close={close} />}
      </Dialog>
      <Button
        size="sm"
        icon={archived ? ArchiveRestore : Archive}
        busy={toggle.isPending}
        onClick={() => toggle.mutate()}
      >
        {t(archived ? 'restore' : 'archive')}
      </Button>
      <Confirm
        trigger={<Button size="sm" variant="ghost" icon={Trash2} aria-label={ui('delete')} />}
        title={t('deleteTitle', { name })}
        description={t('deleteHint')}
        action={ui('delete')}
        onConfirm={() => api('DELETE', `${path}?expunge=true`)}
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
      <Catalog empty={{ hint: t('emptyHint') }} actionsFor={(type) => <Actions type={type} />} />
    </Page>
  );
}
