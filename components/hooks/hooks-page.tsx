'use client';

import { Pencil, Plus, Split, Trash2 } from 'lucide-react';
import { useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { HookOut } from '@/api/schemas/hook';
import { useWholeList } from '@/components/data/read';
import { useApp } from '@/components/data/use-viewer';
import { Badge } from '@/components/ui/badge';
import { Banner } from '@/components/ui/banner';
import { Button, ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Confirm } from '@/components/ui/confirm';
import { Page } from '@/components/ui/page';
import { Empty, Loaded } from '@/components/ui/states';
import { useDuration } from '@/components/ui/time';
import { failModeDecision } from '@/policy/hook-answer';
import { parseDuration } from '@/policy/time';
import { Decisions, useHookFilter } from './decisions';
import { HookDialog } from './hook-dialog';

function HookRow({ hook }: { hook: HookOut }): ReactNode {
  const t = useTranslations('alerts.hooks');
  const ui = useTranslations('ui');
  const duration = useDuration();
  const { path, params, canWrite } = useApp();
  const [filter, setFilter] = useHookFilter();
  const { name, notCalled, kind } = hook;
  return (
    <li className="flex flex-wrap items-center gap-x-4 gap-y-2.5 px-4 py-3">
      <div className="min-w-0 grow basis-0 space-y-0.5">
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
            onConfirm={async (api) => {
              await api('DELETE /app/{app_id}/hook/{name}', { params: { ...params, name } });
              if (filter === name) await setFilter(null);
            }}
            done={t('deleted')}
          />
        </div>
      )}
      {notCalled && (
        <div className="w-full">
          <Banner
            tone={hook.failMode === 'closed' || notCalled === 'disabled' ? 'bad' : 'warn'}
            role="status"
            title={`${t(`notCalled.${notCalled}`)} ${t('notCalled.told', { decision: failModeDecision(hook) })}`}
            actions={
              <ButtonLink size="sm" href={`${path}/endpoints/${hook.endpointId}`}>
                {t('seeEndpoint')}
              </ButtonLink>
            }
          >
            {notCalled === 'open' && <p className="text-muted">{t(`notCalled.wayOut.${kind}`)}</p>}
          </Banner>
        </div>
      )}
    </li>
  );
}

export function HooksPage(): ReactNode {
  const t = useTranslations('alerts.hooks');
  const { params, canWrite } = useApp();
  const hooks = useWholeList('/app/{app_id}/hook', { params, live: true });
  const add = canWrite && (
    <HookDialog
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
      </Card>
      {hooks.data && <Decisions names={hooks.data.map(({ name }) => name)} />}
    </Page>
  );
}
