'use client';

import { Ban, Pencil, Trash2 } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { OperationalEndpointOut } from '@/api/schemas/operational';
import { useAction } from '@/components/data/action';
import { useRead } from '@/components/data/read';
import { useResultName } from '@/components/deliveries/status';
import { HealthBadge, wasStoppedByHand } from '@/components/endpoints/health-badge';
import { endpointName } from '@/components/endpoints/name';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { Confirm } from '@/components/ui/confirm';
import { RelativeTime } from '@/components/ui/time';
import { EndpointDialog } from './endpoint-dialog';
import { SecretDialog } from './secret-dialog';

type Props = { endpoint: OperationalEndpointOut };

const CHANGE = 'PATCH /operational-webhook/endpoint/{endpoint_id}';

function Actions({ endpoint }: Props): ReactNode {
  const t = useTranslations('operational');
  const [stop, ui] = [useTranslations('endpoints.stop'), useTranslations('ui')];
  const resultName = useResultName();
  const [params, name] = [{ endpoint_id: endpoint.id }, endpointName(endpoint)];
  const test = useAction((api) => api('POST /operational-webhook/endpoint/{endpoint_id}/test', { params, body: {} }), {
    done({ succeeded, statusCode, error }) {
      const result = resultName(String(statusCode ?? error));
      return succeeded ? t('testArrived', { result }) : [t('testFailed', { result }), 'bad'];
    },
  });
  const activate = useAction((api) => api(CHANGE, { params, body: { disabled: false } }));
  const icon = (Icon: typeof Ban, label: string): ReactNode => (
    <Button size="sm" variant="ghost" icon={Icon} aria-label={label} title={label} />
  );
  return (
    <div className="ml-auto flex items-center gap-1">
      {endpoint.disabled && (
        <Button size="sm" variant="primary" busy={activate.busy} onClick={() => activate.run()}>
          {t('activate')}
        </Button>
      )}
      <Button size="sm" busy={test.busy} onClick={() => test.run()}>
        {t('test')}
      </Button>
      <SecretDialog params={params} />
      <EndpointDialog endpoint={endpoint} trigger={icon(Pencil, ui('edit'))} />
      {!endpoint.disabled && (
        <Confirm
          trigger={icon(Ban, stop('disable.action'))}
          title={stop('disable.title', { name })}
          description={stop('disable.description')}
          action={stop('disable.action')}
          onConfirm={(api) => api(CHANGE, { params, body: { disabled: true } })}
        />
      )}
      <Confirm
        trigger={icon(Trash2, ui('delete'))}
        title={stop('delete.title', { name })}
        description={t('deleteHint')}
        action={ui('delete')}
        done={stop('delete.done')}
        onConfirm={(api) => api('DELETE /operational-webhook/endpoint/{endpoint_id}', { params })}
      />
    </div>
  );
}

function Missed({ endpoint }: Props): ReactNode {
  const t = useTranslations('operational');
  const query = { endpoint_id: endpoint.id, missed: true, limit: 1 };
  const missed = useRead('/operational-webhook/delivery', { query, live: true }).data?.data[0];
  const recover = useAction(
    (api) =>
      api('POST /operational-webhook/endpoint/{endpoint_id}/recover', {
        params: { endpoint_id: endpoint.id },
        body: {},
      }),
    { done: ({ total }) => t('recovering', { count: total }) },
  );
  const send = (
    <Button size="sm" busy={recover.busy} onClick={() => recover.run()}>
      {t('recover')}
    </Button>
  );
  return missed && <Banner tone="warn" title={t('missed')} actions={send} />;
}

export function EndpointRow({ endpoint, canWrite }: Props & { canWrite: boolean }): ReactNode {
  const t = useTranslations('operational');
  const form = useTranslations('endpoints.form');
  const resultName = useResultName();
  const { url, description, filterTypes, health, disabled } = endpoint;
  const lastError = health.state !== 'healthy' && !wasStoppedByHand(health) && health.lastError;
  return (
    <li className="grid grid-cols-1 gap-3 p-4">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
        <div className="min-w-0 grow basis-64 space-y-0.5">
          <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
            {description && <span className="font-medium wrap-anywhere">{description}</span>}
            <span className="font-mono text-xs wrap-anywhere">{url}</span>
            <HealthBadge {...health} />
          </div>
          <p className="text-xs wrap-anywhere text-muted">{filterTypes?.join(', ') ?? form('allTypes')}</p>
        </div>
        {canWrite && <Actions endpoint={endpoint} />}
      </div>
      {lastError && (
        <Banner tone={disabled ? 'bad' : 'warn'} title={t(disabled ? 'disabled' : 'failing')}>
          <p>
            {t.rich('lastError', {
              result: resultName(lastError.result),
              time: () => <RelativeTime at={lastError.at} />,
            })}
          </p>
        </Banner>
      )}
      {canWrite && !disabled && <Missed endpoint={endpoint} />}
    </li>
  );
}
