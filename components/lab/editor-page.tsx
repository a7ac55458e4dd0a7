'use client';

import { Trash2 } from 'lucide-react';
import Link from 'next/link';
import { useParams, useRouter } from 'next/navigation';
import { useLocale, useTranslations } from 'next-intl';
import { type ReactNode, useDeferredValue, useMemo, useState } from 'react';
import type { PolicyOut } from '@/api/schemas/policy';
import { ApiError } from '@/client/api-error';
import { useRead } from '@/components/data/read';
import { useMayOperate } from '@/components/data/use-viewer';
import { Badge } from '@/components/ui/badge';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Confirm } from '@/components/ui/confirm';
import { Switch } from '@/components/ui/fields';
import { Page } from '@/components/ui/page';
import { Loaded } from '@/components/ui/states';
import { useUnsavedWork } from '@/components/ui/unsaved-work';
import { refusalText } from '@/text/refusals';
import { DraftEditor } from './draft-editor';
import { Preview } from './preview';
import { SaveDialog } from './save-dialog';
import { type Drafting, useDraft } from './use-draft';
import { useReach } from './use-reach';

const LIST = '/operator/policies';

type PublicProps = { name: string; wish: boolean | undefined; onWish: (wish: boolean | undefined) => void };

/** It only notes a wish, for Save to carry out. */
function PublicSwitch({ name, wish, onWish }: PublicProps): ReactNode {
  const t = useTranslations('lab.editor');
  const reach = useReach();
  const canWrite = useMayOperate();
  const isPublic = reach.of(name)?.public ?? false;
  const path = `/contract/${name}`;
  let hint: ReactNode = t(reach.state === 'failed' ? 'publicUnknown' : 'publicHint');
  if (wish !== undefined) hint = t(wish ? 'publicOnSave' : 'privateOnSave');
  else if (isPublic)
    hint = (
      <Link href={path} className="link wrap-anywhere">
        {path}
      </Link>
    );
  return (
    <Switch
      label={t('public')}
      hint={hint}
      disabled={!canWrite || reach.state !== 'known'}
      checked={wish ?? isPublic}
      onCheckedChange={(on) => onWish(on === isPublic ? undefined : on)}
    />
  );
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
      onConfirm={(api) => api('DELETE /policy/{name}', { params: { name } }).then(() => router.push(LIST))}
    />
  );
}

function Overtaken({ drafting: { stored, startFrom, keep } }: { drafting: Drafting }): ReactNode {
  const t = useTranslations('lab.editor');
  return (
    <Banner
      tone="warn"
      role="alert"
      title={t('overtaken')}
      actions={
        <>
          <Button size="sm" onClick={() => startFrom(stored)}>
            {t('loadStored')}
          </Button>
          <Button size="sm" onClick={keep}>
            {t('keepDraft')}
          </Button>
        </>
      }
    >
      {t('overtakenHint')}
    </Banner>
  );
}

function Editor({ read, deleted }: { read: PolicyOut; deleted: boolean }): ReactNode {
  const t = useTranslations('lab');
  const [language, router] = [useLocale(), useRouter()];
  const canWrite = useMayOperate();
  const drafting = useDraft(read);
  const { stored, base, document, json, edited } = drafting;
  const [publicWish, setPublicWish] = useState<boolean>();
  const release = useUnsavedWork(edited || publicWish !== undefined);
  const problems = json?.brokenAt
    ? [t('editor.brokenJson', json.brokenAt)]
    : drafting.mistakes.map(
        ({ path, reason, params }) => `${path || 'JSON'}: ${refusalText(language, reason, params)}`,
      );

  // The preview stays on the last valid draft, since most edits pass through one that is not.
  const [lastValid, setLastValid] = useState(read.document);
  if (document && document !== lastValid) setLastValid(document);
  const previewed = useDeferredValue(lastValid);
  const preview = useMemo(() => <Preview saved={stored} document={previewed} />, [stored, previewed]);

  function onSaved(saved: PolicyOut): void {
    release();
    setPublicWish(undefined);
    if (saved.name === stored.name) drafting.startFrom(saved);
    else router.push(`${LIST}/${saved.name}${location.search}`);
  }

  return (
    <Page
      title={stored.name}
      badge={stored.preset && <Badge>{t('policies.preset')}</Badge>}
      description={t(stored.preset ? 'editor.presetDescription' : 'editor.description')}
      back={{ href: LIST, label: t('policies.title') }}
      actions={
        canWrite && (
          <>
            {!stored.preset && !deleted && <DeleteButton name={stored.name} />}
            <SaveDialog drafting={drafting} deleted={deleted} publicWish={publicWish} onSaved={onSaved} />
          </>
        )
      }
    >
      {deleted && (
        <Banner tone="warn" role="alert" title={t('editor.deleted')}>
          {t('editor.deletedHint')}
        </Banner>
      )}
      {!deleted && stored.version !== base.version && <Overtaken drafting={drafting} />}
      <div className="grid grid-cols-1 items-start gap-5 xl:grid-cols-[24rem_minmax(0,1fr)]">
        <div className="grid grid-cols-1 gap-4">
          <DraftEditor drafting={drafting} problem={problems[0]} />
          <Card>
            <PublicSwitch name={stored.name} wish={publicWish} onWish={setPublicWish} />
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

function StoredPolicy({ name }: { name: string }): ReactNode {
  const { data, error, refetch } = useRead('/policy/{name}', { params: { name }, fresh: true, live: true });
  // If someone deletes the policy, the editor stays, since it may hold typed work.
  const [last, setLast] = useState(data);
  if (data && data !== last) setLast(data);
  const deleted = last !== undefined && !data && !(error instanceof ApiError && [401, 403].includes(error.status ?? 0));
  return (
    <Loaded query={deleted ? { data: last, error: null, refetch } : { data, error, refetch }}>
      {(read) => <Editor read={read} deleted={deleted} />}
    </Loaded>
  );
}

export function EditorPage(): ReactNode {
  const { name } = useParams<{ name: string }>();
  return <StoredPolicy key={name} name={name} />;
}
