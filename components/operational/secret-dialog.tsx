'use client';

import { KeyRound } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useEdit } from '@/components/data/edit';
import { useRead } from '@/components/data/read';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { Form, FormError, SelectField, Submit } from '@/components/ui/form';
import { Secret } from '@/components/ui/secret';
import { Loaded } from '@/components/ui/states';
import { ExactTime } from '@/components/ui/time';
import { DAY_MS, SECOND_MS } from '@/policy/time';

type Props = { params: { endpoint_id: string } };

const DAY_SECONDS = String(DAY_MS / SECOND_MS);

export function SecretDialog({ params }: Props): ReactNode {
  const t = useTranslations('endpoints.secret');
  return (
    <Dialog
      title={t('title')}
      description={t('description')}
      trigger={<Button size="sm" variant="ghost" icon={KeyRound} aria-label={t('title')} title={t('title')} />}
    >
      <ShownSecret params={params} />
    </Dialog>
  );
}

function ShownSecret({ params }: Props): ReactNode {
  const t = useTranslations('endpoints.secret');
  const secret = useRead('/operational-webhook/endpoint/{endpoint_id}/secret', { params, fresh: true });
  const edit = useEdit({
    values: { gracePeriodSeconds: DAY_SECONDS },
    toBody: (values) => ({ gracePeriodSeconds: Number(values.gracePeriodSeconds) }),
    send: (api, { body }) => api('POST /operational-webhook/endpoint/{endpoint_id}/secret/rotate', { params, body }),
    done: t('rotated'),
    guarded: false,
  });
  return (
    <Loaded query={secret}>
      {({ key, overlapUntil }) => (
        <Form edit={edit}>
          <Secret value={key} />
          {overlapUntil && (
            <p className="text-xs text-muted">
              {t.rich('overlapping', { time: () => <ExactTime at={overlapUntil} /> })}
            </p>
          )}
          <div className="flex flex-wrap items-end gap-2 border-t pt-4">
            <SelectField name="gracePeriodSeconds" label={t('overlap')} className="grow">
              <option value={DAY_SECONDS}>{t('overlaps.day')}</option>
              <option value="0">{t('overlaps.none')}</option>
            </SelectField>
            <Submit variant="secondary">{t('rotateConfirm')}</Submit>
          </div>
          <FormError />
        </Form>
      )}
    </Loaded>
  );
}
