'use client';

import { useTranslations } from 'next-intl';
import { type ReactNode, useState } from 'react';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { Field, Textarea } from '@/components/ui/fields';
import { Segmented } from '@/components/ui/tabs';
import { PolicyForm } from './policy-form';
import type { Drafting } from './use-draft';

/** A draft as a form or as JSON. `problem` is the first thing wrong with it, in words. */
export function DraftEditor({ drafting, problem }: { drafting: Drafting; problem: string | undefined }): ReactNode {
  const t = useTranslations('lab.editor');
  const [mode, setMode] = useState<'form' | 'json'>('form');
  const { draft, json, round, mistakes, setDraft, setJson } = drafting;
  const broken = Boolean(json?.brokenAt);

  return (
    <>
      <Segmented
        label={t('mode')}
        value={mode}
        onChange={setMode}
        options={[
          { value: 'form', label: t('form') },
          { value: 'json', label: 'JSON' },
        ]}
      />
      {mode === 'json' ? (
        <Field label={t('json')} error={problem}>
          <Textarea
            rows={34}
            spellCheck={false}
            className="font-mono text-xs"
            value={json?.text ?? JSON.stringify(draft, null, 2)}
            onChange={({ target }) => setJson(target.value)}
          />
        </Field>
      ) : (
        <>
          {broken && (
            <Banner
              tone="warn"
              title={t('jsonKept')}
              actions={
                <>
                  <Button size="sm" onClick={() => setMode('json')}>
                    {t('mendJson')}
                  </Button>
                  <Button size="sm" variant="danger" onClick={() => setDraft(draft)}>
                    {t('dropJson')}
                  </Button>
                </>
              }
            />
          )}
          <fieldset disabled={broken} className="grid min-w-0 grid-cols-1 gap-4">
            <PolicyForm key={round} draft={draft} mistakes={mistakes} onChange={setDraft} />
          </fieldset>
        </>
      )}
    </>
  );
}
