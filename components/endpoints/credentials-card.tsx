'use client';

import { Pencil, Plus, Trash2 } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { CertificateOut } from '@/api/schemas/credentials';
import type { Client } from '@/client/client';
import { useRead } from '@/components/data/read';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Confirm } from '@/components/ui/confirm';
import { Dialog } from '@/components/ui/dialog';
import { Loaded } from '@/components/ui/states';
import { ExactTime, useNow } from '@/components/ui/time';
import { validityOf } from '@/policy/credentials';
import { AuthorityForm, CertificateForm, OAuthForm } from './credential-forms';
import { useEndpoint } from './use-endpoint';

export function CredentialsCard(): ReactNode {
  const t = useTranslations('credentials');
  const { params } = useEndpoint();
  const tls = useRead('/app/{app_id}/endpoint/{endpoint_id}/tls', { params, live: true });
  const oauth = useRead('/app/{app_id}/endpoint/{endpoint_id}/oauth', { params, live: true });
  const both = {
    data: tls.data && oauth.data && { ...tls.data, client: oauth.data },
    error: tls.error ?? oauth.error,
    refetch: () => Promise.all([tls.refetch(), oauth.refetch()]),
  };
  const removeTls = (part: 'certificate' | 'ca') => (api: Client) =>
    api('PATCH /app/{app_id}/endpoint/{endpoint_id}/tls', { params, body: { [part]: null } });

  return (
    <Card title={t('title')} description={t('description')} flush>
      <Loaded query={both}>
        {({ certificate, chain, ca, client }) => (
          <ul className="divide-y">
            <Row
              part="certificate"
              form={(close) => <CertificateForm renews={certificate !== null} close={close} />}
              remove={removeTls('certificate')}
            >
              {certificate && <Certificates all={[certificate, ...chain]} />}
            </Row>
            <Row part="ca" form={(close) => <AuthorityForm close={close} />} remove={removeTls('ca')}>
              {ca.length > 0 && <Certificates all={ca} />}
            </Row>
            <Row
              part="oauth"
              form={(close) => <OAuthForm client={client} close={close} />}
              remove={(api) => api('DELETE /app/{app_id}/endpoint/{endpoint_id}/oauth', { params })}
            >
              {client.tokenUrl && (
                <>
                  <p className="font-mono text-xs">{client.tokenUrl}</p>
                  <p className="text-xs text-muted">{[client.clientId, ...client.scopes].join(' · ')}</p>
                </>
              )}
            </Row>
          </ul>
        )}
      </Loaded>
    </Card>
  );
}

interface RowProps {
  part: 'certificate' | 'ca' | 'oauth';
  form: (close: () => void) => ReactNode;
  remove: (api: Client) => Promise<unknown>;
  /** What is set, if anything is. */
  children: ReactNode;
}

function Row({ part, form, remove, children }: RowProps): ReactNode {
  const t = useTranslations('credentials');
  const { canWrite } = useEndpoint();
  const way = children ? 'change' : 'add';
  const title = t(`${part}.${way}`);
  return (
    <li className="px-4 py-2 wrap-anywhere">
      <div className="flex min-h-7 items-center gap-1">
        <h3 className="grow font-medium">{t(`${part}.title`)}</h3>
        {!canWrite && !children && <span className="text-muted">{t('none')}</span>}
        {canWrite && (
          <Dialog
            wide={part !== 'oauth'}
            title={title}
            description={t(`${part}.description`)}
            trigger={
              <Button size="sm" icon={children ? Pencil : Plus} aria-label={title}>
                {t(way)}
              </Button>
            }
          >
            {form}
          </Dialog>
        )}
        {canWrite && children && (
          <Confirm
            trigger={<Button size="sm" variant="ghost" icon={Trash2} aria-label={t(`${part}.remove`)} />}
            title={t(`${part}.remove`)}
            description={t(`${part}.removeDescription`)}
            action={t('remove')}
            onConfirm={remove}
          />
        )}
      </div>
      {children && <div className="space-y-1 py-1">{children}</div>}
    </li>
  );
}

function Certificates({ all }: { all: CertificateOut[] }): ReactNode {
  const t = useTranslations('credentials');
  const now = useNow();
  return all.map(({ subject, fingerprint, startsAt, expiresAt }) => {
    const validity = validityOf({ startsAt: Date.parse(startsAt), expiresAt: Date.parse(expiresAt) }, now);
    return (
      <div key={fingerprint}>
        <p className="font-mono text-xs">{subject}</p>
        <p className="text-xs text-muted">
          {t.rich('validUntil', { time: () => <ExactTime at={expiresAt} /> })}{' '}
          {validity === 'expiring' && <Badge tone="warn">{t('expiring')}</Badge>}
          {validity === 'expired' && <Badge tone="bad">{t('expired')}</Badge>}
        </p>
      </div>
    );
  });
}
