'use client';

import { Pencil, Plus } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { useFormContext, useWatch } from 'react-hook-form';
import type { EndpointOut } from '@/api/schemas/endpoint';
import { useEdit, wordsIn } from '@/components/data/edit';
import { useWholeList } from '@/components/data/read';
import { useApp } from '@/components/data/use-viewer';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Form, FormError, SelectField, Submit, TextField } from '@/components/ui/form';
import { Checkbox } from '@/components/ui/fields';
import { endpointName } from './name';
import { useEventTypeNames } from './use-event-type-names';

const FORMATS: EndpointOut['format'][] = ['envelope', 'payload', 'svix'];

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
      {(close) => (
        <EndpointForm
          onSaved={({ id }) => {
            close();
            router.push(`${path}/endpoints/${id}`);
          }}
        />
      )}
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
  const { app, params } = useApp();
  const edit = useEdit({
    values: {
      url: endpoint?.url ?? '',
      description: endpoint?.description ?? '',
      filterTypes: endpoint?.filterTypes?.join(', ') ?? '',
      channels: endpoint?.channels?.join(', ') ?? '',
      format: endpoint?.format,
    },
    toBody: (values) => ({ ...values, filterTypes: wordsIn(values.filterTypes), channels: wordsIn(values.channels) }),
    send: (api, { changes, body }) =>
      endpoint
        ? api('PATCH /app/{app_id}/endpoint/{endpoint_id}', {
            params: { ...params, endpoint_id: endpoint.id },
            body: changes,
          })
        : api('POST /app/{app_id}/endpoint', { params, body }),
    onDone: onSaved,
  });

  return (
    <Form edit={edit}>
      <TextField
        name="url"
        label={t('url')}
        hint={t(`urlHint.${app.environment}`)}
        inputMode="url"
        autoCapitalize="none"
        spellCheck={false}
        placeholder="https://example.com/webhooks"
      />
      <SameUrl own={endpoint} />
      <TextField name="description" label={t('description')} placeholder={t('optional')} />
      <TypePicker />
      {endpoint && (
        <div className="grid grid-cols-1 gap-4 sm:grid-cols-2">
          <TextField name="channels" label={t('channels')} placeholder={t('allChannels')} />
          <SelectField name="format" label={t('format')}>
            {FORMATS.map((format) => (
              <option key={format} value={format}>
                {t(`formats.${format}`)}
              </option>
            ))}
          </SelectField>
        </div>
      )}
      <FormError />
      <DialogActions>
        <Submit>{t(endpoint ? 'save' : 'create')}</Submit>
      </DialogActions>
    </Form>
  );
}

/** Where a URL's requests go, however it is spelt. */
function placeOf(text: string): string | null {
  const url = URL.parse(text.trim());
  return url && url.origin + url.pathname + url.search;
}

/** Two endpoints may share a URL, each for its own types, but it is more often a slip. */
function SameUrl({ own }: { own: EndpointOut | undefined }): ReactNode {
  const t = useTranslations('endpoints.form');
  const place = placeOf(useWatch<{ url: string }, 'url'>({ name: 'url' }));
  const { data } = useWholeList('/app/{app_id}/endpoint', { params: useApp().params });
  const twin = data?.find(({ id, url }) => id !== own?.id && placeOf(url) === place);
  if (!twin || (own && placeOf(own.url) === place)) return null;
  return (
    <Banner role="status" tone="warn" title={t('sameUrl', { name: endpointName(twin) })}>
      <p>{t('sameUrlHint')}</p>
    </Banner>
  );
}

/** Text that takes any name or pattern, with the catalog's types as boxes that write into it. */
function TypePicker(): ReactNode {
  const t = useTranslations('endpoints.form');
  const names = useEventTypeNames();
  const { setValue, control } = useFormContext<{ filterTypes: string }>();
  const chosen = wordsIn(useWatch({ control, name: 'filterTypes' })) ?? [];

  function toggle(name: string): void {
    const next = chosen.includes(name) ? chosen.filter((each) => each !== name) : [...chosen, name];
    setValue('filterTypes', next.join(', '), { shouldDirty: true });
  }

  return (
    <div className="grid grid-cols-1 gap-2">
      <TextField
        name="filterTypes"
        label={t('types')}
        hint={t('typesHint')}
        autoCapitalize="none"
        spellCheck={false}
        placeholder={t('allTypes')}
      />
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
