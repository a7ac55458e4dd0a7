'use client';

import { Pencil, Plus } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import type { EndpointIn, EndpointOut } from '@/api/schemas/endpoint';
import { api, fieldError } from '@/components/data/api';
import { useAction } from '@/components/data/use-api';
import { useApp } from '@/components/data/use-viewer';
import { Button } from '@/components/ui/button';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Checkbox, Field, Input, Select } from '@/components/ui/fields';
import { Form, FormError } from '@/components/ui/form';
import { useEventTypeNames } from './use-event-type-names';

const FORMATS: EndpointOut['format'][] = ['envelope', 'payload', 'svix'];

function wordsOf(text: string): string[] {
  return [...new Set(text.split(/[\s,]+/).filter(Boolean))];
}

export function AddEndpoint(): ReactNode {
  const t = useTranslations('endpoints.form');
  const router = useRouter();
  const { path } = useApp();
  return (
    <Dialog
      title={t('add')}
      description={t('addDescription')}
      trigger={
        <Button variant="primary" icon={Plus}>
          {t('add')}
        </Button>
      }
    >
      <EndpointForm onSaved={({ id }) => router.push(`${path}/endpoints/${id}`)} />
    </Dialog>
  );
}

export function EditEndpoint({ endpoint }: { endpoint: EndpointOut }): ReactNode {
  const t = useTranslations();
  return (
    <Dialog title={t('endpoints.form.edit')} trigger={<Button icon={Pencil}>{t('ui.edit')}</Button>}>
      {(close) => <EndpointForm endpoint={endpoint} onSaved={close} />}
    </Dialog>
  );
}

function EndpointForm({
  endpoint,
  onSaved,
}: {
  endpoint?: EndpointOut;
  onSaved: (saved: EndpointOut) => void;
}): ReactNode {
  const t = useTranslations('endpoints.form');
  const { app, path } = useApp();
  const save = useAction(
    (fields: EndpointIn) =>
      endpoint
        ? api<EndpointOut>('PATCH', `${path}/endpoint/${endpoint.id}`, fields)
        : api<EndpointOut>('POST', `${path}/endpoint`, fields),
    { onDone: onSaved, inline: true },
  );

  function submit(text: (name: string) => string): void {
    const types = wordsOf(text('filterTypes'));
    const channels = wordsOf(text('channels'));
    save.mutate({
      url: text('url'),
      description: text('description'),
      filterTypes: types.length > 0 ? types : null,
      ...(endpoint && {
        channels: channels.length > 0 ? channels : null,
        format: FORMATS.find((format) => format === text('format')),
      }),
    });
  }

  return (
    <Form onSubmit={submit}>
      <Field label={t('url')} hint={t(`urlHint.${app.environment}`)} error={fieldError(save.error, 'url')}>
        <Input
          name="url"
          required
          inputMode="url"
          autoComplete="off"
          autoCapitalize="none"
          spellCheck={false}
          placeholder="https://example.com/webhooks"
          defaultValue={endpoint?.url}
        />
      </Field>
      <Field label={t('description')} error={fieldError(save.error, 'description')}>
        <Input name="description" autoComplete="off" placeholder={t('optional')} defaultValue={endpoint?.description} />
      </Field>
      <TypePicker initial={endpoint?.filterTypes ?? []} error={fieldError(save.error, 'filterTypes')} />
      {endpoint && (
        <div className="grid grid-cols-1 gap-4 sm:grid-cols-2">
          <Field label={t('channels')} error={fieldError(save.error, 'channels')}>
            <Input
              name="channels"
              autoComplete="off"
              placeholder={t('allChannels')}
              defaultValue={endpoint.channels?.join(', ')}
            />
          </Field>
          <Field label={t('format')}>
            <Select name="format" defaultValue={endpoint.format}>
              {FORMATS.map((format) => (
                <option key={format} value={format}>
                  {t(`formats.${format}`)}
                </option>
              ))}
            </Select>
          </Field>
        </div>
      )}
      <FormError error={save.error} fields={['url', 'description', 'filterTypes', 'channels']} />
      <DialogActions>
        <Button type="submit" variant="primary" busy={save.isPending || save.isSuccess}>
          {t(endpoint ? 'save' : 'create')}
        </Button>
      </DialogActions>
    </Form>
  );
}

/** Text that takes any name or pattern, with the catalog's types as boxes that write into it. */
function TypePicker({ initial, error }: { initial: string[]; error: string | undefined }): ReactNode {
  const t = useTranslations('endpoints.form');
  const names = useEventTypeNames();
  const [text, setText] = useState(initial.join(', '));
  const chosen = wordsOf(text);
  const toggle = (name: string): void =>
    setText((chosen.includes(name) ? chosen.filter((each) => each !== name) : [...chosen, name]).join(', '));
  return (
    <div className="grid grid-cols-1 gap-2">
      <Field label={t('types')} hint={t('typesHint')} error={error}>
        <Input
          name="filterTypes"
          autoComplete="off"
          autoCapitalize="none"
          spellCheck={false}
          placeholder={t('allTypes')}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      </Field>
      {names.length > 0 && (
        <div
          role="group"
          aria-label={t('catalog')}
          className="grid max-h-36 grid-cols-1 gap-x-3 overflow-y-auto rounded-md border bg-canvas px-2.5 py-1.5 text-xs wrap-anywhere sm:grid-cols-2"
        >
          {names.map((name) => (
            <Checkbox key={name} label={name} checked={chosen.includes(name)} onChange={() => toggle(name)} />
          ))}
        </div>
      )}
    </div>
  );
}
