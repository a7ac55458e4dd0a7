'use client';

import { Ban, Pause, Trash2 } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { SectionLink } from '@/components/branding/section-link';
import { useAction } from '@/components/data/action';
import { useApp } from '@/components/data/use-viewer';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Confirm } from '@/components/ui/confirm';
import { Copyable } from '@/components/ui/copy';
import { Fact, Facts } from '@/components/ui/facts';
import { ExactTime } from '@/components/ui/time';
import { CredentialsCard } from './credentials-card';
import { HeadersCard } from './headers-card';
import { endpointName } from './name';
import { PaceCard } from './pace-card';
import { ExtraHeaders, SecretCard } from './secret-card';
import { SourceIpsCard } from './source-ips-card';
import { TraceCard } from './trace-card';
import { useEndpoint } from './use-endpoint';

export function Settings(): ReactNode {
  const { canWrite } = useEndpoint();
  return (
    <div className="grid grid-cols-1 items-start gap-5 xl:grid-cols-2">
      <div className="grid grid-cols-1 gap-5">
        <Details />
        {canWrite && <SecretCard />}
        <HeadersCard />
        <CredentialsCard />
      </div>
      <div className="grid grid-cols-1 gap-5">
        <PaceCard />
        <SourceIpsCard />
        <TraceCard />
        {canWrite && <Stopping />}
      </div>
    </div>
  );
}

function Names({ names }: { names: string[] }): ReactNode {
  return (
    <span className="flex flex-wrap gap-1">
      {names.map((name) => (
        <Badge key={name} mono>
          {name}
        </Badge>
      ))}
    </span>
  );
}

function Details(): ReactNode {
  const t = useTranslations('endpoints');
  const { path } = useApp();
  const { endpoint, policy } = useEndpoint();
  return (
    <Card title={t('details.title')}>
      <Facts>
        <Fact label={t('form.url')}>
          <Copyable text={endpoint.url} />
        </Fact>
        <Fact label={t('form.types')}>
          {endpoint.filterTypes ? <Names names={endpoint.filterTypes} /> : t('form.allTypes')}
        </Fact>
        {endpoint.channels && (
          <Fact label={t('form.channels')}>
            <Names names={endpoint.channels} />
          </Fact>
        )}
        <Fact label={t('form.format')}>{t(`form.formats.${endpoint.format}`)}</Fact>
        {endpoint.extraSignature && (
          <Fact label={t('details.extraSignature')}>
            <ExtraHeaders design={endpoint.extraSignature} />
          </Fact>
        )}
        <Fact label={t('details.policy')}>
          {endpoint.policy ? (
            t('details.ownPolicy', { policy })
          ) : (
            <SectionLink href={`${path}/policy`}>{policy}</SectionLink>
          )}
        </Fact>
        <Fact label={t('details.id')}>
          <Copyable text={endpoint.id} />
        </Fact>
        {endpoint.uid && (
          <Fact label="uid">
            <Copyable text={endpoint.uid} />
          </Fact>
        )}
        <Fact label={t('details.created')}>
          <ExactTime at={endpoint.createdAt} />
        </Fact>
      </Facts>
    </Card>
  );
}

function Stopping(): ReactNode {
  const t = useTranslations('endpoints.stop');
  const router = useRouter();
  const { path } = useApp();
  const { endpoint, params } = useEndpoint();
  const name = endpointName(endpoint);
  const pause = useAction(
    (api) => api('PATCH /app/{app_id}/endpoint/{endpoint_id}', { params, body: { paused: true } }),
    { done: ({ disabled }) => (disabled ? [t('pause.disabled'), 'warn'] : t('pause.done')) },
  );

  const row = (way: 'pause' | 'disable' | 'delete', button: ReactNode): ReactNode => (
    <li className="flex items-center justify-between gap-4 px-4 py-3">
      <p className="text-muted">{t(`${way}.description`)}</p>
      {button}
    </li>
  );
  return (
    <Card title={t('title')} flush>
      <ul className="divide-y">
        {row(
          'pause',
          <Button
            icon={Pause}
            disabled={endpoint.paused || endpoint.disabled}
            busy={pause.busy}
            onClick={() => pause.run()}
          >
            {t('pause.action')}
          </Button>,
        )}
        {row(
          'disable',
          <Confirm
            trigger={
              <Button icon={Ban} disabled={endpoint.disabled}>
                {t('disable.action')}
              </Button>
            }
            title={t('disable.title', { name })}
            description={t('disable.description')}
            action={t('disable.action')}
            onConfirm={(api) => api('PATCH /app/{app_id}/endpoint/{endpoint_id}', { params, body: { disabled: true } })}
          />,
        )}
        {row(
          'delete',
          <Confirm
            trigger={
              <Button variant="danger" icon={Trash2}>
                {t('delete.action')}
              </Button>
            }
            title={t('delete.title', { name })}
            description={t('delete.description')}
            action={t('delete.action')}
            done={t('delete.done')}
            onConfirm={(api) =>
              api('DELETE /app/{app_id}/endpoint/{endpoint_id}', { params }).then(() =>
                router.replace(`${path}/endpoints`),
              )
            }
          />,
        )}
      </ul>
    </Card>
  );
}
