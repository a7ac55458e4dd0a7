'use client';

import { Plus, Trash2 } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { type ReactNode, useState } from 'react';
import { useFieldArray } from 'react-hook-form';
import type { TransformationOut } from '@/api/schemas/shaping';
import { type Edit, useEdit } from '@/components/data/edit';
import { mistakeAt } from '@/components/data/error-text';
import { useEndpoint } from '@/components/endpoints/use-endpoint';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { AreaField, Form, FormError, Submit, SwitchField, TextField } from '@/components/ui/form';
import { CODE_AREA } from './filter-card';

/** A new `updatedAt` masks a value again once it is saved. */
export type ScriptValues = Pick<TransformationOut, 'enabled' | 'updatedAt'> & {
  code: string;
  variables: { name: string; value: string }[];
};

type Variables = TransformationOut['variables'];

const STARTER = `function handler(webhook) {
  // webhook.payload = { order: webhook.payload.id };
  // webhook.headers['X-Store'] = webhook.env.STORE;
  // webhook.cancel = webhook.eventType === 'order.viewed';
  return webhook;
}
`;

/** A saved variable's value is never read: it stays masked, and the server keeps what the mask stands for. */
export function scriptBodyOf({
  code,
  enabled,
  variables: rows,
}: ScriptValues): Omit<TransformationOut, 'updatedAt' | 'editable'> {
  const variables = new Map<string, string>();
  for (const [index, { name: typed, value }] of rows.entries()) {
    const name = typed.trim();
    if (!name && !value) continue;
    if (!name) throw mistakeAt(`variables.${index}.name`, 'required');
    if (variables.has(name)) throw mistakeAt(`variables.${index}.name`, 'variable-twice', { name });
    variables.set(name, value);
  }
  const written = code.trim() !== '';
  return { code: written ? code : null, enabled: written && enabled, variables: Object.fromEntries(variables) };
}

/** What the viewer has made of the variables that were `shown`, with what a teammate has added or removed by `now`. */
function merged(typed: Variables, shown: Variables, now: Variables): Variables {
  const added = Object.entries(now).filter(([name]) => !Object.hasOwn(shown, name));
  const kept = Object.entries(typed).filter(([name, value]) => value !== shown[name] || Object.hasOwn(now, name));
  return Object.fromEntries([...added, ...kept]);
}

export function useScriptEdit(saved: TransformationOut): Edit<ScriptValues> {
  const t = useTranslations('shaping.script');
  const { params } = useEndpoint();
  const [shown, setShown] = useState(saved);
  const edit = useEdit({
    values: {
      code: shown.code ?? '',
      enabled: shown.enabled,
      variables: Object.entries(shown.variables).map(([name, value]) => ({ name, value })),
      updatedAt: shown.updatedAt,
    },
    toBody: scriptBodyOf,
    async send(api, { changes, body }) {
      if (changes.variables) {
        const query = { with_variables: false };
        const now = await api('GET /app/{app_id}/endpoint/{endpoint_id}/transformation', { params, query });
        changes.variables = merged(changes.variables, shown.variables, now.variables);
      }
      await api('PATCH /app/{app_id}/endpoint/{endpoint_id}/transformation', { params, body: changes });
      return body;
    },
    done: ({ code, enabled }) => t(code === null ? 'removed' : enabled ? 'savedOn' : 'savedOff'),
  });
  // The form knows a row by its place, so to follow a teammate in mid-edit could give a typed value to another name.
  if (!edit.form.formState.isDirty && shown !== saved) setShown(saved);
  return edit;
}

export function ScriptCard({ edit, saved }: { edit: Edit<ScriptValues>; saved: TransformationOut }): ReactNode {
  const t = useTranslations('shaping.script');
  const { format } = useEndpoint().endpoint;
  const { form } = edit;
  const unused = saved.code === null && Object.keys(saved.variables).length === 0 && !form.formState.isDirty;

  function start(): void {
    form.setValue('code', STARTER, { shouldDirty: true });
    form.setValue('enabled', true, { shouldDirty: true });
  }
  const actions = unused ? (
    <Button size="sm" icon={Plus} onClick={start}>
      {t('add')}
    </Button>
  ) : (
    saved.code !== null && <Badge tone={saved.enabled ? 'good' : 'neutral'}>{t(saved.enabled ? 'on' : 'off')}</Badge>
  );
  return (
    <Card title={t('title')} description={t('description')} actions={actions}>
      {!unused && (
        <Form edit={edit}>
          <AreaField name="code" label={t('label')} hint={t('hint', { format })} rows={12} wrap="off" {...CODE_AREA} />
          <VariableRows saved={saved} />
          <SwitchField name="enabled" label={t('enabled')} hint={t('enabledHint')} />
          <FormError />
          <Submit variant="secondary" className="justify-self-end">
            {t('save')}
          </Submit>
        </Form>
      )}
    </Card>
  );
}

function VariableRows({ saved }: { saved: TransformationOut }): ReactNode {
  const t = useTranslations('shaping.variables');
  const { fields, append, remove } = useFieldArray<ScriptValues>({ name: 'variables' });
  return (
    <fieldset className="grid min-w-0 grid-cols-1 gap-2">
      <legend className="font-medium">{t('title')}</legend>
      <p className="text-xs text-muted">{t('hint')}</p>
      {fields.map(({ id, name }, index) => (
        <div key={id} className="grid grid-cols-[minmax(0,2fr)_minmax(0,3fr)_auto] items-start gap-2">
          <TextField
            name={`variables.${index}.name`}
            label={t('name')}
            spellCheck={false}
            readOnly={Object.hasOwn(saved.variables, name)}
          />
          <TextField
            name={`variables.${index}.value`}
            label={t('value')}
            spellCheck={false}
            // So that what is typed takes the place of the mask.
            onFocus={(event) => event.target.select()}
          />
          <Button
            variant="ghost"
            icon={Trash2}
            className="mt-6.5"
            aria-label={t('remove', { number: index + 1 })}
            onClick={() => remove(index)}
          />
        </div>
      ))}
      <Button size="sm" icon={Plus} className="justify-self-start" onClick={() => append({ name: '', value: '' })}>
        {t('add')}
      </Button>
    </fieldset>
  );
}
