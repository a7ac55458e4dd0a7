'use client';

import { useTranslations } from 'next-intl';
import { type ComponentProps, type ReactNode, useEffect, useState } from 'react';
import { flushSync } from 'react-dom';
import type { MadeOut } from '@/api/schemas/access';
import type { Query } from '@/components/data/api';
import { useAction, useApiList } from '@/components/data/use-api';
import { Button } from '@/components/ui/button';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Checkbox } from '@/components/ui/fields';
import { Form, FormError } from '@/components/ui/form';
import { Loaded, LoadMore } from '@/components/ui/states';
import { RelativeTime } from '@/components/ui/time';

interface Deed {
  /** The route that lists what would end. */
  madePath: string;
  madeQuery?: Query;
  action: string;
  done?: string;
  onConfirm: (keep: string[]) => Promise<unknown>;
}

type Frame = Pick<ComponentProps<typeof Dialog>, 'trigger' | 'title' | 'description' | 'open' | 'onOpenChange'>;

/** Asks before shutting a maker out. It lists what would end with them, and each can be kept. */
export function ConfirmEnding({ madePath, madeQuery, action, done, onConfirm, ...frame }: Frame & Deed): ReactNode {
  const deed = { madePath, madeQuery, action, done, onConfirm };
  return <Dialog {...frame}>{(close) => <EndingForm {...deed} close={close} />}</Dialog>;
}

function EndingForm({ madePath, madeQuery, action, done, onConfirm, close }: Deed & { close: () => void }): ReactNode {
  const t = useTranslations('access.made');
  const list = useApiList<MadeOut>(madePath, { query: madeQuery });
  const { refetch } = list;
  // However fresh the last answer is: nobody confirms on an old list.
  useEffect(() => void refetch({ cancelRefetch: false }), [refetch]);
  const [ticked, setTicked] = useState<string[]>([]);
  // Closed at once, or the list would be read again for a maker who is gone.
  const confirm = useAction(onConfirm, { done, onDone: () => flushSync(close), inline: true });
  const rows = list.data ?? [];
  const keptWithKey = ({ makerKeyId }: MadeOut): boolean =>
    rows.some((key) => key.id === makerKeyId && (ticked.includes(key.id) || keptWithKey(key)));
  const keep = rows.filter((row) => ticked.includes(row.id) && !keptWithKey(row)).map(({ id }) => id);
  const toggle = (id: string): void =>
    setTicked(ticked.includes(id) ? ticked.filter((each) => each !== id) : [...ticked, id]);
  return (
    <Form onSubmit={() => confirm.mutate(keep)}>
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
                <LoadMore query={list} />
              </div>
            </fieldset>
          )
        }
      </Loaded>
      <FormError error={confirm.error} />
      <DialogActions>
        <Button
          type="submit"
          variant="danger"
          busy={confirm.isPending}
          disabled={!list.isFetchedAfterMount || list.isError}
        >
          {action}
        </Button>
      </DialogActions>
    </Form>
  );
}

function MadeLabel({ kind, name, appId, appName, lastUsedAt }: MadeOut): ReactNode {
  const t = useTranslations('access.made');
  return (
    <span className="min-w-0 py-2 pl-1">
      <span className="block truncate font-medium">{t('keep', { name })}</span>
      <span className="block text-xs wrap-anywhere text-muted">
        {t(`kind.${kind === 'key' && appId ? 'token' : kind}`)} · {appName && `${appName} · `}
        {lastUsedAt ? t.rich('lastUsed', { time: () => <RelativeTime at={lastUsedAt} /> }) : t('neverUsed')}
      </span>
    </span>
  );
}
