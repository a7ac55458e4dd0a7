'use client';

import { FlaskConical, SlidersHorizontal } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { type ReactNode, useId } from 'react';
import type { Client } from '@/client/client';
import { RawJson } from '@/client/raw-json';
import { useAction } from '@/components/data/action';
import { useEdit } from '@/components/data/edit';
import { mistakeAt } from '@/components/data/error-text';
import { Button } from '@/components/ui/button';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { AreaField, Form, FormError, Submit, TextField } from '@/components/ui/form';
import { CheckDialog } from './receiver-check';
import type { Tested } from './test-result';
import { type CurrentEndpoint, useEndpoint } from './use-endpoint';
import { useEventTypeNames } from './use-event-type-names';

type Choice = { eventType?: string; payload?: RawJson };

interface Props {
  /** Null while a new test is under way. */
  onResult: (tested: Tested | null) => void;
}

async function sendTest(api: Client, params: CurrentEndpoint['params'], body: Choice): Promise<Tested> {
  const { deliveryId } = await api('POST /app/{app_id}/endpoint/{endpoint_id}/test', { params, body });
  return api('GET /app/{app_id}/delivery/{delivery_id}', {
    params: { app_id: params.app_id, delivery_id: deliveryId },
  });
}

/** Test, and beside it the same with a type or a payload of one's own, and the check of the receiver. */
export function TestButtons({ onResult }: Props): ReactNode {
  const t = useTranslations('endpoints.test');
  const { params } = useEndpoint();
  const test = useAction(
    (api) => {
      onResult(null);
      return sendTest(api, params, {});
    },
    { onDone: onResult },
  );
  return (
    <>
      <Button icon={FlaskConical} busy={test.busy} onClick={() => test.run()}>
        {t('action')}
      </Button>
      <Dialog
        title={t('own.title')}
        trigger={<Button icon={SlidersHorizontal} aria-label={t('own.title')} title={t('own.title')} />}
      >
        {(close) => (
          <OwnTest
            onResult={(tested) => {
              onResult(tested);
              close();
            }}
          />
        )}
      </Dialog>
      <CheckDialog />
    </>
  );
}

function payloadIn(text: string): RawJson | undefined {
  if (text.trim() === '') return undefined;
  try {
    JSON.parse(text);
  } catch {
    throw mistakeAt('payload', 'bad-json');
  }
  return new RawJson(text);
}

function OwnTest({ onResult }: Props): ReactNode {
  const t = useTranslations('endpoints.test.own');
  const { params } = useEndpoint();
  const [names, listId] = [useEventTypeNames(), useId()];
  const edit = useEdit({
    values: { eventType: '', payload: '' },
    toBody: ({ eventType, payload }) => ({ eventType: eventType.trim() || undefined, payload: payloadIn(payload) }),
    send: (api, { body }) => sendTest(api, params, body),
    onDone: onResult,
  });
  return (
    <Form edit={edit}>
      <TextField name="eventType" label={t('type')} hint={t('typeHint')} list={listId} />
      <datalist id={listId}>
        {names.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <AreaField
        name="payload"
        label={t('payload')}
        hint={t('payloadHint')}
        rows={7}
        spellCheck={false}
        className="font-mono text-xs"
      />
      <FormError />
      <DialogActions>
        <Submit>{t('send')}</Submit>
      </DialogActions>
    </Form>
  );
}
