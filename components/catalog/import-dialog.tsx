'use client';

import { Upload } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { type ReactNode, useState } from 'react';
import { useWatch } from 'react-hook-form';
import type { ImportOut } from '@/api/schemas/catalog';
import type { Client } from '@/client/client';
import { useAction } from '@/components/data/action';
import { useEdit } from '@/components/data/edit';
import { mistakeAt } from '@/components/data/error-text';
import { placeMistakes } from '@/components/data/place-mistakes';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Field, Input } from '@/components/ui/fields';
import { AreaField, CheckField, Form, FormError, Submit } from '@/components/ui/form';
import { MAX_SPEC_BYTES } from '@/policy/schemas/limits';

type Source = { file?: File; pasted: string; replaceAll: boolean };

async function send(api: Client, { file, pasted, replaceAll }: Source, dryRun: boolean): Promise<ImportOut['data']> {
  if (file && file.size > MAX_SPEC_BYTES) throw mistakeAt('', 'spec-request-too-large');
  const body = { specRaw: file ? await file.text() : pasted, replaceAll, dryRun };
  return (await api('POST /event-type/import/openapi', { query: { with_content: false }, body })).data;
}

function Plan({ modified, created, archived, skipped, unchanged }: ImportOut['data']): ReactNode {
  const t = useTranslations('catalog.import');
  const others = new Set([...created, ...archived]);
  const groups = { created, changed: modified.filter((name) => !others.has(name)), archived, skipped };
  return (
    <Banner
      role="status"
      tone={archived.length + skipped.length > 0 ? 'warn' : 'neutral'}
      title={t(modified.length > 0 ? 'planned' : 'nothing')}
    >
      {(['created', 'changed', 'archived', 'skipped'] as const).map(
        (group) =>
          groups[group].length > 0 && (
            <details key={group} open={groups[group].length <= 20}>
              <summary className="w-fit cursor-pointer rounded-sm">{t(group, { count: groups[group].length })}</summary>
              <p className="font-mono text-xs text-muted">{groups[group].join(', ')}</p>
            </details>
          ),
      )}
      {unchanged > 0 && <p>{t('unchanged', { count: unchanged })}</p>}
    </Banner>
  );
}

/** Import is offered only for what has been previewed, as it now stands. */
function ImportForm({ close }: { close: () => void }): ReactNode {
  const t = useTranslations('catalog.import');
  const [file, setFile] = useState<File>();
  const edit = useEdit({
    values: { pasted: '', replaceAll: false },
    async send(api, { values }) {
      const source = { ...values, file };
      return { source, plan: await send(api, source, true).catch(placeMistakes(() => !file && 'pasted')) };
    },
  });
  const apply = useAction((api, source: Source) => send(api, source, false), {
    done: ({ modified }) => t('done', { count: modified.length }),
    onDone: close,
  });
  const { pasted, replaceAll } = useWatch({ control: edit.form.control });
  const { source, plan } = edit.answer ?? {};
  const current = source && source.file === file && source.pasted === pasted && source.replaceAll === replaceAll;
  return (
    <Form edit={edit}>
      <Field label={t('file')}>
        <Input
          type="file"
          accept=".json,.yaml,.yml"
          className="cursor-pointer py-1 file:mr-3 file:font-medium file:text-accent"
          onChange={({ target }) => {
            edit.form.clearErrors();
            setFile(target.files?.[0]);
          }}
        />
      </Field>
      {!file && (
        <AreaField name="pasted" label={t('paste')} rows={8} spellCheck={false} className="font-mono text-xs" />
      )}
      <CheckField name="replaceAll" label={t('replaceAll')} />
      {current && plan && <Plan {...plan} />}
      <FormError />
      <DialogActions>
        {current && plan?.modified.length ? (
          <Button variant="primary" busy={apply.busy} onClick={() => apply.run(source)}>
            {t('apply')}
          </Button>
        ) : (
          <Submit>{t('preview')}</Submit>
        )}
      </DialogActions>
    </Form>
  );
}

export function ImportDialog(): ReactNode {
  const t = useTranslations('catalog.import');
  return (
    <Dialog
      wide
      title={t('title')}
      description={t('description')}
      trigger={<Button icon={Upload}>{t('action')}</Button>}
    >
      {(close) => <ImportForm close={close} />}
    </Dialog>
  );
}
