'use client';

import { ArchiveRestore } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { type ReactNode, useState } from 'react';
import { useWatch } from 'react-hook-form';
import type { EventTypeOut } from '@/api/schemas/event-type';
import type { Cause } from '@/client/api-error';
import type { Client } from '@/client/client';
import { RawJson } from '@/client/raw-json';
import { useAction } from '@/components/data/action';
import { useEdit } from '@/components/data/edit';
import { placeMistakes } from '@/components/data/place-mistakes';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { DialogActions } from '@/components/ui/dialog';
import { AreaField, CheckField, Form, FormError, SelectField, Submit, TextField } from '@/components/ui/form';
import { memberTexts, newestVersion, type SchemaParts, splitSchema, withParts } from '@/policy/event-schemas';
import { PRIORITIES } from '@/policy/priority';
import { VALIDATIONS } from '@/policy/schemas/limits';
import type { StoredType } from './event-type-card';
import { HighlightRows } from './highlight-rows';
import { checkParts } from './typed-schema';
import { useCatalogState } from './use-catalog-state';

type Fields = SchemaParts &
  Pick<EventTypeOut, 'description' | 'groupName' | 'deprecated' | 'priority' | 'validation' | 'highlights'>;

/** The example and the schema are one field in the API, so the part that was not changed is taken as it is now. */
async function change(api: Client, name: string, version: string, changes: Partial<Fields>): Promise<EventTypeOut> {
  const { example, schema, ...body } = changes;
  const params = { event_type_name: name };
  if (example === undefined && schema === undefined)
    return api('PATCH /event-type/{event_type_name}', { params, body });
  const stored = memberTexts(await api.text('GET /event-type/{event_type_name}', { params })).get('schemas');
  const schemas = new RawJson(withParts(stored, version, { example, schema }));
  return api('PATCH /event-type/{event_type_name}', { params, body: { ...body, schemas } });
}

function RestoreOffer({ name, onDone }: { name: string; onDone: (type: EventTypeOut) => void }): ReactNode {
  const t = useTranslations('catalog.editor');
  const restore = useAction(
    (api) =>
      api('PATCH /event-type/{event_type_name}', { params: { event_type_name: name }, body: { archived: false } }),
    { done: t('restored', { name }), onDone },
  );
  const button = (
    <Button icon={ArchiveRestore} busy={restore.busy} onClick={() => restore.run()}>
      {t('restore')}
    </Button>
  );
  return (
    <Banner title={t('restoreOffer', { name })} actions={button}>
      <p>{t('restoreHint')}</p>
    </Banner>
  );
}

interface FormProps {
  /** The one to edit. Without it, a new one is made. */
  stored?: StoredType;
  /** For a new one. */
  name?: string;
  close: () => void;
}

/** Edits the newest schema, with its first example apart. Earlier versions stay as they are. */
export function EventTypeForm({ stored, name = '', close }: FormProps): ReactNode {
  const t = useTranslations('catalog');
  const ui = useTranslations('ui');
  const [, setState] = useCatalogState();
  const [archivedName, setArchivedName] = useState<string>();
  const { type, versions = new Map<string, string>() } = stored ?? {};
  const version = newestVersion(versions) ?? '1';

  function show({ name }: EventTypeOut): void {
    close();
    void setState({ q: '', type: name });
  }

  function controlOf({ reason, params, field }: Cause): string | false {
    if (reason === 'event-type-archived') setArchivedName(String(params.name));
    if (reason === 'event-type-archived' || reason === 'event-type-exists') return 'name';
    return field[0] === 'schemas' && 'schema';
  }

  function create(api: Client, { example, schema, ...fields }: Fields & { name: string }): Promise<EventTypeOut> {
    const schemas = new RawJson(withParts(undefined, version, { example, schema }));
    return api('POST /event-type', {
      query: { restore_archived: false },
      body: { ...fields, groupName: fields.groupName ?? undefined, schemas },
    });
  }

  const edit = useEdit({
    values: {
      name: type?.name ?? name,
      groupName: type?.groupName ?? '',
      description: type?.description ?? '',
      ...splitSchema(versions.get(version)),
      highlights: type?.highlights ?? [],
      deprecated: type?.deprecated ?? false,
      priority: type?.priority ?? 'normal',
      validation: type?.validation ?? 'off',
    },
    toBody: (values) => ({ ...values, ...checkParts(values), groupName: values.groupName.trim() || null }),
    send: (api, { changes, body }) =>
      (type ? change(api, type.name, version, changes) : create(api, body)).catch(placeMistakes(controlOf)),
    done: ui('saved'),
    onDone: show,
  });
  const typedName = useWatch({ control: edit.form.control, name: 'name' }).trim();

  const code = { rows: 9, spellCheck: false, className: 'font-mono text-xs' };
  return (
    <Form edit={edit}>
      <div className="grid grid-cols-1 gap-4 sm:grid-cols-2">
        <TextField
          name="name"
          label={t('editor.name')}
          disabled={Boolean(type)}
          placeholder="order.created"
          spellCheck={false}
        />
        <TextField name="groupName" label={t('editor.group')} />
      </div>
      {typedName === archivedName && <RestoreOffer name={typedName} onDone={show} />}
      <AreaField name="description" label={t('description')} hint={t('editor.descriptionHint')} rows={3} />
      <div className="grid grid-cols-1 gap-4 sm:grid-cols-2">
        <AreaField name="example" label={t('editor.example')} hint={t('editor.exampleHint')} {...code} />
        <AreaField name="schema" label={t('schema')} hint={t('editor.schemaHint')} {...code} />
      </div>
      <SelectField name="validation" label={t('validation.label')} hint={t('validation.hint')}>
        {VALIDATIONS.map((validation) => (
          <option key={validation} value={validation}>
            {t(`validation.names.${validation}`)}
          </option>
        ))}
      </SelectField>
      <HighlightRows />
      <SelectField name="priority" label={t('priority.label')} hint={t('priority.editorHint')}>
        {PRIORITIES.map((priority) => (
          <option key={priority} value={priority}>
            {t(`priority.names.${priority}`)}
          </option>
        ))}
      </SelectField>
      <CheckField name="deprecated" label={t('editor.markDeprecated')} />
      <FormError />
      <DialogActions>
        <Submit>{ui('save')}</Submit>
      </DialogActions>
    </Form>
  );
}
