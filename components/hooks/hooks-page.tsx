'use client';

import { Pencil, Plus, Split, Trash2 } from 'lucide-react';
import { useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { HookOut } from '@/api/schemas/hook';
import { api } from '@/components/data/api';
import { useApiList } from '@/components/data/use-api';
import { useApp } from '@/components/data/use-viewer';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Confirm } from '@/components/ui/confirm';
import { Page } from '@/components/ui/page';
import { Empty, Loaded, LoadMore } from '@/components/ui/states';
import { useDuration } from '@/components/ui/time';
import { parseDuration } from '@/policy/time';
import { Decisions } from './decisions';
import { HookDialog } from './hook-dialog';

function HookRow({ hook }: { hook: HookOut }): ReactNode {
  const t = useTranslations('alerts.hooks');
  const ui = useTranslations('ui');
  const duration = useDuration();
  const { path, canWrite } = useApp();
  return (
    <li className="flex items-center gap-4 px-4 py-3">
      <div className="min-w-0 grow space-y-0.5">
        <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
          <span className="font-mono font-medium wrap-anywhere">{hook.name}</span>
          <Badge tone="accent">{t(`kinds.${hook.kind}`)}</Badge>
          <Badge mono>failMode: {hook.failMode}</Badge>
        </div>
        <p className="text-xs wrap-anywhere text-muted">
          {t.rich(`summary.${hook.failMode}`, {
            timeout: duration(parseDuration(hook.timeout) ?? 0),
            endpoint: () => (
              <Link className="link underline" href={`${path}/endpoints/${hook.endpointId}`}>
                {hook.endpointUrl}
              </Link>
            ),
          })}
        </p>
      </div>
      {canWrite && (
        <div className="flex gap-1">
          <HookDialog
            hook={hook}
            trigger={<Button size="sm" variant="ghost" icon={Pencil} aria-label={ui('edit')} />}
          />
          <Confirm
            trigger={<Button size="sm" variant="ghost" icon={Trash2} aria-label={ui('delete')} />}
            title={t('deleteTitle', { name: hook.name })}
            description={t('deleteHint')}
            action={ui('delete')}
            onConfirm={() => api('DELETE', `${path}/hook/${hook.name}`)}
            done={t('deleted')}
          />
        </div>
      )}
    </li>
  );
}

export function HooksPage(): ReactNode {
  const t = useTranslations('alerts.hooks');
  const { path, canWrite } = useApp();
  const hooks = useApiList<HookOut>(`${path}/hook`);
  const names = hooks.data?.map(({ name }) => name) ?? [];
  const add = canWrite && (
    <HookDialog
      taken={names}
      trigger={
        <Button variant="primary" icon={Plus}>
          {t('add')}
        </Button>
      }
    />
  );
  return (
    <Page title={t('title')} description={t('description')} actions={add}>
      <Card flush>
        <Loaded query={hooks}>
          {(rows) =>
            rows.length === 0 ? (
              <Empty icon={Split} title={t('empty')}>
                {t('emptyHint')}
              </Empty>
            ) : (
              <ul aria-label={t('title')} className="divide-y">
                {rows.map((hook) => (
                  <HookRow key={hook.name} hook={hook} />
                ))}
              </ul>
            )
          }
        </Loaded>
        <LoadMore query={hooks} />
      </Card>
      {names.length > 0 && <Decisions names={names} />}
    </Page>
  );
}
