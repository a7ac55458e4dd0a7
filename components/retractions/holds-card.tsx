'use client';

import { Hand, Play } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useEdit } from '@/components/data/edit';
import { useList, useRead } from '@/components/data/read';
import { useMayOperate } from '@/components/data/use-viewer';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Confirm } from '@/components/ui/confirm';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Form, FormError, Submit, TextField } from '@/components/ui/form';
import { Loaded, LoadMore } from '@/components/ui/states';
import { RelativeTime } from '@/components/ui/time';

function HoldForm({ close }: { close: () => void }): ReactNode {
  const t = useTranslations('retractions');
  const edit = useEdit({
    values: { reason: '', app: '' },
    send: (api, { values: { reason, app } }) =>
      app.trim()
        ? api('PUT /app/{app_id}/hold', { params: { app_id: app.trim() }, body: { reason } })
        : api('PUT /hold', { body: { reason } }),
    done: t('hold.done'),
    onDone: close,
  });
  return (
    <Form edit={edit}>
      <TextField name="reason" label={t('hold.reason')} hint={t('hold.reasonHint')} />
      <TextField name="app" label={t('filter.app')} hint={t('filter.appHint')} placeholder={t('allApplications')} />
      <FormError />
      <DialogActions>
        <Submit>{t('hold.action')}</Submit>
      </DialogActions>
    </Form>
  );
}

interface HoldProps {
  appId?: string;
  appName?: string;
  reason: string | null;
  since: string | null;
  releasing: boolean;
}

function Hold({ appId, appName, reason, since, releasing }: HoldProps): ReactNode {
  const t = useTranslations('retractions');
  const mayAct = useMayOperate();
  const name = appName ?? t('allApplications');
  return (
    <li className="flex flex-wrap items-center justify-between gap-x-4 gap-y-2 px-4 py-3">
      <div className="min-w-0 grow basis-56 space-y-0.5 wrap-anywhere">
        <p className="font-medium">
          {name}{' '}
          <Badge tone="warn" icon={Hand}>
            {t('hold.on')}
          </Badge>
        </p>
        <p className="text-muted">
          {reason} · {since && <RelativeTime at={since} />}
        </p>
        {releasing && <p>{t('hold.releasing')}</p>}
      </div>
      {mayAct && !releasing && (
        <Confirm
          trigger={<Button icon={Play}>{t('hold.release')}</Button>}
          title={t('hold.releaseTitle', { name })}
          description={t('hold.releaseHint')}
          action={t('hold.release')}
          onConfirm={(api) =>
            appId ? api('DELETE /app/{app_id}/hold', { params: { app_id: appId } }) : api('DELETE /hold')
          }
        />
      )}
    </li>
  );
}

/** With `onlyIfHeld`, it takes no room while nothing is on hold. */
export function HoldsCard({ onlyIfHeld }: { onlyIfHeld?: boolean }): ReactNode {
  const t = useTranslations('retractions.hold');
  const mayAct = useMayOperate();
  const all = useRead('/hold', { live: true });
  const own = useList('/hold/application', { live: true });
  if (onlyIfHeld && !all.data?.held && !own.data?.rows.length) return null;
  const hold = (
    <Dialog trigger={<Button icon={Hand}>{t('action')}</Button>} title={t('action')} description={t('description')}>
      {(close) => <HoldForm close={close} />}
    </Dialog>
  );
  return (
    <Card title={t('title')} description={t('description')} actions={mayAct && !onlyIfHeld && hold} flush>
      <Loaded query={all}>
        {(overAll) => (
          <Loaded query={own}>
            {({ rows }) =>
              overAll.held || rows.length > 0 ? (
                <ul className="divide-y">
                  {overAll.held && <Hold {...overAll} />}
                  {rows.map((row) => (
                    <Hold key={row.appId} {...row} />
                  ))}
                </ul>
              ) : (
                <p className="px-4 py-3 text-muted">{t('none')}</p>
              )
            }
          </Loaded>
        )}
      </Loaded>
      <LoadMore query={own} />
    </Card>
  );
}
