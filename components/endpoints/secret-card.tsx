'use client';

import { RefreshCw } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { type ReactNode, useState } from 'react';
import type { SecretOut, SecretRotateIn } from '@/api/schemas/endpoint';
import { api, fieldError } from '@/components/data/api';
import { useAction, useApi } from '@/components/data/use-api';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Field, Input, Select } from '@/components/ui/fields';
import { Form, FormError } from '@/components/ui/form';
import { Secret } from '@/components/ui/secret';
import { Loaded } from '@/components/ui/states';
import { ExactTime } from '@/components/ui/time';
import { DAY_MS, HOUR_MS, SECOND_MS } from '@/policy/time';
import { useEndpoint } from './use-endpoint';

const OVERLAPS = [
  ['day', DAY_MS],
  ['hour', HOUR_MS],
  ['week', 7 * DAY_MS],
  ['none', 0],
] as const;

export function SecretCard(): ReactNode {
  const t = useTranslations('endpoints.secret');
  const { route } = useEndpoint();
  const [revealed, setRevealed] = useState(false);
  const secret = useApi<SecretOut>(`${route}/secret`);
  return (
    <Card
      title={t('title')}
      description={t('description')}
      actions={
        <Dialog
          title={t('rotateTitle')}
          description={t('rotateDescription')}
          trigger={
            <Button size="sm" icon={RefreshCw}>
              {t('rotate')}
            </Button>
          }
        >
          {(close) => (
            <RotateForm
              onRotated={() => {
                close();
                void secret.refetch().then(() => setRevealed(true));
              }}
            />
          )}
        </Dialog>
      }
    >
      <Loaded query={secret}>
        {({ key, overlapUntil }) => (
          <div className="grid grid-cols-1 gap-2">
            <Secret value={revealed ? key : undefined} onReveal={setRevealed} />
            {overlapUntil && (
              <p className="text-xs text-muted">
                {t.rich('overlapping', { time: () => <ExactTime at={overlapUntil} /> })}
              </p>
            )}
          </div>
        )}
      </Loaded>
    </Card>
  );
}

function RotateForm({ onRotated }: { onRotated: () => void }): ReactNode {
  const t = useTranslations('endpoints.secret');
  const { route } = useEndpoint();
  const rotate = useAction((fields: SecretRotateIn) => api('POST', `${route}/secret/rotate`, fields), {
    done: t('rotated'),
    onDone: onRotated,
    inline: true,
  });
  return (
    <Form onSubmit={(text) => rotate.mutate({ key: text('key') || null, gracePeriodSeconds: Number(text('overlap')) })}>
      <Field label={t('overlap')}>
        <Select name="overlap">
          {OVERLAPS.map(([name, ms]) => (
            <option key={name} value={ms / SECOND_MS}>
              {t(`overlaps.${name}`)}
            </option>
          ))}
        </Select>
      </Field>
      <Field label={t('own')} hint={t('ownHint')} error={fieldError(rotate.error, 'key')}>
        <Input name="key" autoComplete="off" spellCheck={false} placeholder="whsec_…" />
      </Field>
      <FormError error={rotate.error} fields={['key']} />
      <DialogActions>
        <Button type="submit" variant="primary" busy={rotate.isPending}>
          {t('rotateConfirm')}
        </Button>
      </DialogActions>
    </Form>
  );
}
