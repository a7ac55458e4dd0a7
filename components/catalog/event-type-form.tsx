'use client';

import { useTranslations } from 'next-intl';
import { type ReactNode, useState } from 'react';
import type { EventTypeOut, EventTypePatch } from '@/api/schemas/event-type';
import { api, ApiError, fieldError } from '@/components/data/api';
import { useAction } from '@/components/data/use-api';
import { useUrlState } from '@/components/data/use-url-state';
import { Button } from '@/components/ui/button';
import { DialogActions } from '@/components/ui/dialog';
import { Checkbox, Field, Input, Textarea } from '@/components/ui/fields';
import { Form, FormError } from '@/components/ui/form';
import { newestExamples, newestVersion, type Schemas } from '@/policy/event-schemas';
import { HighlightRows } from './highlight-rows';
import { isObject } from './schema-fields';

const FIELDS = ['name', 'groupName', 'description', 'example', 'schema', 'highlights'];

function indented(value: unknown): string {
  return value === undefined ? '' : JSON.stringify(value, null, 2);
}

/** Edits the newest schema and its first example. Earlier versions and further examples stay as they are. */
export function EventTypeForm({ type, close }: { type?: EventTypeOut; close: () => void }): ReactNode {
  const t = useTranslations('catalog');
  const ui = useTranslations('ui');
  const [, setUrlState] = useUrlState({ q: '', type: '' });
  const version = newestVersion(type?.schemas) ?? '1';
  const { [version]: newest, ...earlier } = type?.schemas ?? {};
  const [firstExample, ...furtherExamples] = newestExamples(type?.schemas);
  const schemaText = indented(newest && { ...newest, examples: undefined }).replace(/^\{\}$/, '');
  const [example, setExample] = useState(indented(firstExample));
  const [highlights, setHighlights] = useState(type?.highlights ?? []);

  function mistake(field: string, msg: string): ApiError {
    return new ApiError(422, [{ reason: '', params: {}, field: [field], text: msg }]);
  }

  function parse(field: string, text: string): unknown {
    try {
      return JSON.parse(text);
    } catch (error) {
      throw mistake(field, t('editor.notJson', { reason: (error as SyntaxError).message }));
    }
  }

  function schemasOf(text: (name: string) => string): Schemas | null {
    const examples = [...(text('example') ? [parse('example', text('example'))] : []), ...furtherExamples];
    const schema = parse('schema', text('schema') || '{}');
    if (!isObject(schema)) throw mistake('schema', t('editor.notObject'));
    const edited = examples.length > 0 ? { ...schema, examples } : schema;
    const schemas = Object.keys(edited).length > 0 ? { ...earlier, [version]: edited } : earlier;
    return Object.keys(schemas).length > 0 ? schemas : null;
  }

  const save = useAction(
    async ({ text, data }: { text: (name: string) => string; data: FormData }) => {
      const fields: EventTypePatch = {
        description: text('description'),
        groupName: text('groupName') || null,
        deprecated: data.has('deprecated'),
        schemas: schemasOf(text),
        highlights,
      };
      return type
        ? api<EventTypeOut>('PATCH', `/event-type/${type.name}`, fields)
        : api<EventTypeOut>('POST', '/event-type', { ...fields, name: text('name') });
    },
    {
      done: ui('saved'),
      inline: true,
      onDone: ({ name }) => {
        close();
        setUrlState({ q: '', type: name });
      },
    },
  );

  return (
    <Form onSubmit={(text, data) => save.mutate({ text, data })}>
      <div className="grid grid-cols-1 gap-4 sm:grid-cols-2">
        <Field label={t('editor.name')} error={fieldError(save.error, 'name')}>
          <Input
            name="name"
            required
            disabled={Boolean(type)}
            defaultValue={type?.name}
            placeholder="order.created"
            className="font-mono"
          />
        </Field>
        <Field label={t('editor.group')} error={fieldError(save.error, 'groupName')}>
          <Input name="groupName" defaultValue={type?.groupName ?? ''} />
        </Field>
      </div>
      <Field label={t('description')} error={fieldError(save.error, 'description')}>
        <Textarea name="description" rows={2} defaultValue={type?.description} />
      </Field>
      <div className="grid grid-cols-1 gap-4 sm:grid-cols-2">
        <Field label={t('editor.example')} hint={t('editor.exampleHint')} error={fieldError(save.error, 'example')}>
          <Textarea
            name="example"
            rows={9}
            spellCheck={false}
            className="font-mono text-xs"
            value={example}
            onChange={(event) => setExample(event.target.value)}
          />
        </Field>
        <Field label={t('schema')} hint={t('editor.schemaHint')} error={fieldError(save.error, 'schema')}>
          <Textarea name="schema" rows={9} spellCheck={false} className="font-mono text-xs" defaultValue={schemaText} />
        </Field>
      </div>
      <HighlightRows
        highlights={highlights}
        onChange={setHighlights}
        example={example}
        error={fieldError(save.error, 'highlights')}
      />
      <Checkbox name="deprecated" label={t('editor.markDeprecated')} defaultChecked={type?.deprecated} />
      <FormError error={save.error} fields={FIELDS} />
      <DialogActions>
        <Button type="submit" variant="primary" busy={save.isPending}>
          {ui('save')}
        </Button>
      </DialogActions>
    </Form>
  );
}
