'use client';

import { useTranslations } from 'next-intl';
import { type ReactNode, useState } from 'react';
import { useWatch } from 'react-hook-form';
import type { EndpointOut } from '@/api/schemas/endpoint';
import type { HookOut } from '@/api/schemas/hook';
import { useEdit } from '@/components/data/edit';
import { useWholeList } from '@/components/data/read';
import { useApp } from '@/components/data/use-viewer';
import { ButtonLink } from '@/components/ui/button';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Form, FormError, SelectField, Submit, TextField } from '@/components/ui/form';
import { Empty, Loaded } from '@/components/ui/states';
import { bodyOf, valuesOf } from './hook-values';

interface HookProps {
  /** The one to edit. Without it, a new one is made. */
  hook?: HookOut;
}

function AnswerShape({ needed }: { needed: boolean }): ReactNode {
  const t = useTranslations('alerts.hooks.form');
  const [opened, setOpened] = useState(false);
  return (
    <details open={opened || needed} onToggle={({ currentTarget }) => setOpened(currentTarget.open)}>
      <summary className="cursor-pointer font-medium">{t('shape')}</summary>
      <div className="mt-3 grid grid-cols-1 items-start gap-4 sm:grid-cols-2">
        <TextField
          name="decisionPointer"
          label={t('decisionPointer')}
          hint={t('decisionPointerHint')}
          placeholder="/decision"
        />
        <TextField name="allowValue" label={t('allowValue')} hint={t('allowValueHint')} placeholder="allow" />
      </div>
    </details>
  );
}

function HookForm({ hook, endpoints, close }: HookProps & { endpoints: EndpointOut[]; close: () => void }): ReactNode {
  const t = useTranslations('alerts.hooks');
  const ui = useTranslations('ui');
  const { params } = useApp();
  // The list may change while the form is open, and a choice that nobody touched must not.
  const [firstEndpointId] = useState(endpoints[0]?.id ?? '');
  const edit = useEdit({
    values: valuesOf(hook, firstEndpointId),
    toBody: bodyOf,
    send: (api, edited) =>
      hook
        ? api('PATCH /app/{app_id}/hook/{name}', { params: { ...params, name: hook.name }, body: edited.changes })
        : api('POST /app/{app_id}/hook', { params, body: { ...edited.body, name: edited.values.name } }),
    done: t('saved'),
    onDone: close,
  });
  const kind = useWatch({ control: edit.form.control, name: 'kind' });
  const { decisionPointer, allowValue } = edit.form.formState.errors;
  const shaped = hook?.decisionPointer != null || hook?.allowValue != null;
  return (
    <Form edit={edit}>
      {!hook && <TextField name="name" label={t('form.name')} hint={t('form.nameHint')} placeholder="order.accept" />}
      <SelectField name="endpointId" label={t('form.endpoint')}>
        {endpoints.map(({ id, url, description }) => (
          <option key={id} value={id}>
            {description ? `${description} · ${url}` : url}
          </option>
        ))}
      </SelectField>
      <SelectField name="kind" label={t('form.kind')} hint={t(`form.${kind}Hint`)}>
        <option value="gate">{t('kinds.gate')}</option>
        <option value="action">{t('kinds.action')}</option>
      </SelectField>
      <div className="grid grid-cols-1 items-start gap-4 sm:grid-cols-2">
        <SelectField name="failMode" label={t('form.failMode')}>
          <option value="open">{t('form.open')}</option>
          <option value="closed">{t('form.closed')}</option>
        </SelectField>
        <TextField name="timeout" label={t('form.timeout')} inputMode="decimal" />
      </div>
      {kind === 'gate' && <AnswerShape needed={shaped || Boolean(decisionPointer ?? allowValue)} />}
      <FormError />
      <DialogActions>
        <Submit>{ui(hook ? 'save' : 'add')}</Submit>
      </DialogActions>
    </Form>
  );
}

function FormOrFirstStep(props: HookProps & { close: () => void }): ReactNode {
  const t = useTranslations('alerts.hooks.form');
  const { path, params } = useApp();
  const endpoints = useWholeList('/app/{app_id}/endpoint', { params });
  return (
    <Loaded query={endpoints}>
      {(rows) =>
        rows.length > 0 ? (
          <HookForm {...props} endpoints={rows} />
        ) : (
          <Empty
            title={t('noEndpoint')}
            action={<ButtonLink href={`${path}/endpoints`}>{t('toEndpoints')}</ButtonLink>}
          />
        )
      }
    </Loaded>
  );
}

export function HookDialog({ trigger, hook }: HookProps & { trigger: ReactNode }): ReactNode {
  const t = useTranslations('alerts.hooks');
  return (
    <Dialog trigger={trigger} title={hook ? t('edit', { name: hook.name }) : t('add')}>
      {(close) => <FormOrFirstStep hook={hook} close={close} />}
    </Dialog>
  );
}
