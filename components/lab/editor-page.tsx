'use client';

import { Trash2 } from 'lucide-react';
import Link from 'next/link';
import { useParams, useRouter } from 'next/navigation';
import { useLocale, useTranslations } from 'next-intl';
import { type ReactNode, useDeferredValue, useMemo, useState } from 'react';
import type { PolicyOut } from '@/api/schemas/policy';
import { api } from '@/components/data/api';
import { useAction, useApi } from '@/components/data/use-api';
import { Badge } from '@/components/ui/badge';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Confirm } from '@/components/ui/confirm';
import { Switch, Textarea } from '@/components/ui/fields';
import { Page } from '@/components/ui/page';
import { Loaded } from '@/components/ui/states';
import { Segmented } from '@/components/ui/tabs';
import { reasonInTurkish } from '@/policy/contract/turkish-reasons';
import { check, describeMistake } from '@/policy/mistakes';
import { policyDocument } from '@/policy/schema';
import type { Draft } from './draft';
import { PolicyForm } from './policy-form';
import { Preview } from './preview';
import { SaveDialog } from './save-dialog';
import { useReach } from './use-reach';

const LIST = '/operator/policies';

function PublicSwitch({ name }: { name: string }): ReactNode {
  const t = useTranslations('lab.editor');
  const isPublic = useReach()(name)?.public ?? false;
  const path = `/contract/${name}`;
  const change = useAction((on: boolean) => api(on ? 'PUT' : 'DELETE', path));
  const hint = isPublic ? (
    <Link href={path} className="link wrap-anywhere">
      {path}
    </Link>
  ) : (
    t('publicHint')
  );
  return <Switch label={t('public')} hint={hint} checked={isPublic} onCheckedChange={(on) => change.mutate(on)} />;
}

function DeleteButton({ name }: { name: string }): ReactNode {
  const t = useTranslations('lab.editor');
  const router = useRouter();
  return (
    <Confirm
      trigger={
        <Button variant="danger" icon={Trash2}>
          {t('delete')}
        </Button>
      }
      title={t('deleteTitle', { name })}
      description={t('deleteHint')}
      action={t('delete')}
      onConfirm={() => api('DELETE', `/policy/${name}`).then(() => router.push(LIST))}
    />
  );
}

function Editor({ saved }: { saved: PolicyOut }): ReactNode {
  const t = useTranslations('lab');
  const [draft, setDraft] = useState<Draft>(saved.document);
  const [mode, setMode] = useState<'form' | 'json'>('form');
  const [syntaxError, setSyntaxError] = useState<string | null>(null);
  const { value, mistakes: found = [] } = useMemo(() => check(policyDocument, draft), [draft]);
  const mistakes =
    useLocale() === 'tr' ? found.map((each) => ({ ...each, reason: reasonInTurkish(each.reason) })) : found;
  const problems = syntaxError ? [syntaxError] : mistakes.map(describeMistake);

  // The preview stays on the last valid draft, since most edits pass through one that is not.
  const [lastValid, setLastValid] = useState(saved.document);
  if (value && value !== lastValid) setLastValid(value);
  const previewed = useDeferredValue(lastValid);
  const preview = useMemo(() => <Preview saved={saved} document={previewed} />, [saved, previewed]);

  function readJson(text: string): void {
    try {
      setDraft(JSON.parse(text.trim()));
      setSyntaxError(null);
    } catch (error) {
      setSyntaxError((error as SyntaxError).message);
    }
  }

  function switchTo(next: typeof mode): void {
    setSyntaxError(null);
    setMode(next);
  }

  return (
    <Page
      title={saved.name}
      badge={saved.preset && <Badge>{t('policies.preset')}</Badge>}
      description={t(saved.preset ? 'editor.presetDescription' : 'editor.description')}
      back={{ href: LIST, label: t('policies.title') }}
      actions={
        <>
          {!saved.preset && <DeleteButton name={saved.name} />}
          <SaveDialog saved={saved} document={problems.length > 0 ? undefined : value} />
        </>
      }
    >
      <div className="grid grid-cols-1 items-start gap-5 xl:grid-cols-[24rem_minmax(0,1fr)]">
        <div className="grid grid-cols-1 gap-4">
          <Segmented
            label={t('editor.mode')}
            value={mode}
            onChange={switchTo}
            options={[
              { value: 'form', label: t('editor.form') },
              { value: 'json', label: 'JSON' },
            ]}
          />
          {mode === 'form' ? (
            <PolicyForm draft={draft} mistakes={mistakes} onChange={setDraft} />
          ) : (
            <Textarea
              aria-label={t('editor.json')}
              rows={34}
              spellCheck={false}
              className="font-mono text-xs"
              defaultValue={JSON.stringify(draft, null, 2)}
              onChange={({ target }) => readJson(target.value)}
            />
          )}
          <Card>
            <PublicSwitch name={saved.name} />
          </Card>
        </div>
        <div className="grid grid-cols-1 gap-5 xl:sticky xl:top-4 xl:max-h-[calc(100dvh-2rem)] xl:auto-rows-max xl:overflow-y-auto">
          {problems.length > 0 && (
            <Banner tone="bad" role="status" title={t('editor.invalid')}>
              <ul>
                {problems.map((problem) => (
                  <li key={problem}>{problem}</li>
                ))}
              </ul>
            </Banner>
          )}
          {preview}
        </div>
      </div>
    </Page>
  );
}

export function EditorPage(): ReactNode {
  const { name } = useParams<{ name: string }>();
  return <Loaded query={useApi<PolicyOut>(`/policy/${name}`)}>{(saved) => <Editor key={name} saved={saved} />}</Loaded>;
}
