'use client';

import { Archive, ArchiveRestore, Pencil, Plus, Trash2 } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { type ReactNode, useEffect, useState } from 'react';
import { useAction } from '@/components/data/action';
import { useMayOperate } from '@/components/data/use-viewer';
import { Button } from '@/components/ui/button';
import { Confirm } from '@/components/ui/confirm';
import { Dialog } from '@/components/ui/dialog';
import { Page } from '@/components/ui/page';
import { Catalog } from './catalog';
import type { StoredType } from './event-type-card';
import { EventTypeForm } from './event-type-form';
import { ImportDialog } from './import-dialog';
import { PublicDialog } from './public-dialog';
import { Warnings } from './warnings';

interface ActionsProps {
  stored: StoredType;
  editing: StoredType | null;
  onEdit: (stored: StoredType) => void;
}

function Actions({ stored, editing, onEdit }: ActionsProps): ReactNode {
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
  // The open form follows a teammate's changes.
  useEffect(() => {
    if (editing?.type.name === name && editing.type !== stored.type) onEdit(stored);
  });
  return (
    <>
      <Button size="sm" icon={Pencil} onClick={() => onEdit(stored)}>
        {ui('edit')}
      </Button>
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
  // Not in the type's card, which goes if a teammate deletes the type, and would take the typed work with it.
  const [editing, setEditing] = useState<StoredType | null>(null);
  const canWrite = useMayOperate();
  const add = canWrite && (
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
    <Page
      title={t('title')}
      description={t('intro')}
      actions={
        <>
          <PublicDialog />
          {canWrite && <ImportDialog />}
          {add}
        </>
      }
    >
      <Warnings />
      <Catalog
        empty={{ hint: t('emptyHint') }}
        withArchived
        actionsFor={(stored) => canWrite && <Actions stored={stored} editing={editing} onEdit={setEditing} />}
      />
      {editing && (
        <Dialog wide open title={t('editTitle', { name: editing.type.name })} onOpenChange={() => setEditing(null)}>
          {(close) => <EventTypeForm stored={editing} close={close} />}
        </Dialog>
      )}
    </Page>
  );
}
