'use client';

import { useTranslations } from 'next-intl';
import { type ComponentProps, type ReactNode, useState } from 'react';
import { flushSync } from 'react-dom';
import type { MadeOut } from '@/api/schemas/access';
import type { Client } from '@/client/client';
import type { RequestOf } from '@/client/routes';
import { useEdit } from '@/components/data/edit';
import { useWholeList } from '@/components/data/read';
import { Button } from '@/components/ui/button';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Form, FormError, Submit } from '@/components/ui/form';
import { Checkbox } from '@/components/ui/fields';
import { Loaded } from '@/components/ui/states';
import { RelativeTime } from '@/components/ui/time';
import { GUEST_NAME } from '@/policy/access';

type MadePath = '/key/{key_id}/made' | '/app/{app_id}/member/{user_id}/made' | '/user/{user_id}/made';
type Ending = { [Path in MadePath]: { path: Path } & RequestOf<`GET ${Path}`> }[MadePath];

interface Deed {
  /** The call that lists what would end. */
  ending: Ending;
  action: string;
  done?: string;
  onConfirm: (api: Client, keep: string[]) => Promise<unknown>;
}

type Frame = Pick<ComponentProps<typeof Dialog>, 'trigger' | 'title' | 'description' | 'open' | 'onOpenChange'>;

/** Asks before shutting a maker out. It lists what would end with them, and each can be kept. */
export function ConfirmEnding({ ending, action, done, onConfirm, ...frame }: Frame & Deed): ReactNode {
  const deed = { ending, action, done, onConfirm };
  return <Dialog {...frame}>{(close) => <EndingForm {...deed} close={close} />}</Dialog>;
}

function EndingForm({ ending, action, done, onConfirm, close }: Deed & { close: () => void }): ReactNode {
  const t = useTranslations('access.made');
  // A choice of paths takes the parameters of them all.
  const params = { app_id: '', key_id: '', user_id: '', ...ending.params };
  const list = useWholeList(ending.path, { params, query: ending.query, fresh: true });
  const [ticked, setTicked] = useState<string[]>([]);
  const rows = list.data ?? [];
  const keptWithKey = ({ makerKeyId }: MadeOut): boolean =>
    rows.some((key) => key.id === makerKeyId && (ticked.includes(key.id) || keptWithKey(key)));
  const keep = rows.filter((row) => ticked.includes(row.id) && !keptWithKey(row)).map(({ id }) => id);
  const toggle = (id: string): void =>
    setTicked(ticked.includes(id) ? ticked.filter((each) => each !== id) : [...ticked, id]);
  const allTicked = rows.every(({ id }) => ticked.includes(id));
  // Closed at once, or the list would be read again for a maker who is gone.
  const edit = useEdit({ values: {}, send: (api) => onConfirm(api, keep), done, onDone: () => flushSync(close) });
  return (
    <Form edit={edit}>
      <Loaded query={list}>
        {() =>
          rows.length > 0 && (
            <fieldset className="min-w-0">
              <legend className="font-medium">{t('title')}</legend>
              <p className="text-muted">{t('hint')}</p>
              <div className="mt-2 max-h-72 divide-y overflow-y-auto rounded-lg border px-3">
                {rows.map((row) => (
                  <Checkbox
                    key={row.id}
                    label={<MadeLabel {...row} />}
                    checked={ticked.includes(row.id) || keptWithKey(row)}
                    disabled={keptWithKey(row)}
                    onChange={() => toggle(row.id)}
                  />
                ))}
              </div>
              {rows.length > 1 && (
                <Button
                  variant="ghost"
                  size="sm"
                  className="mt-1"
                  onClick={() => setTicked(allTicked ? [] : rows.map(({ id }) => id))}
                >
                  {t(allTicked ? 'keepNone' : 'keepAll')}
                </Button>
              )}
            </fieldset>
          )
        }
      </Loaded>
      <FormError />
      <DialogActions>
        <Submit variant="danger" disabled={!list.isFetchedAfterMount || list.isError}>
          {action}
        </Submit>
      </DialogActions>
    </Form>
  );
}

function MadeLabel({ kind, name, hint, appId, appName, createdAt, lastUsedAt }: MadeOut): ReactNode {
  const t = useTranslations('access.made');
  const kindName = t(`kind.${kind === 'key' && appId ? 'token' : kind}`);
  return (
    <span className="min-w-0 py-2 pl-1">
      <span className="block wrap-anywhere">
        <span className="font-medium">{name === GUEST_NAME ? t('keepUnnamed') : t('keep', { name })}</span>{' '}
        {hint && <span className="font-mono text-xs text-muted">…{hint}</span>}
      </span>
      <span className="block text-xs wrap-anywhere text-muted">
        {kindName} · {appName && `${appName} · `}
        {t.rich('created', { time: () => <RelativeTime at={createdAt} /> })} ·{' '}
        {lastUsedAt ? t.rich('lastUsed', { time: () => <RelativeTime at={lastUsedAt} /> }) : t('neverUsed')}
      </span>
    </span>
  );
}
