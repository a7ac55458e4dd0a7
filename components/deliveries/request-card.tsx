'use client';

import { Bug, Terminal } from 'lucide-react';
import { useFormatter, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { RequestOut } from '@/api/schemas/attempt';
import type { AttemptOut, DeliveryDetailOut } from '@/api/schemas/delivery';
import { useAction } from '@/components/data/action';
import { useRead } from '@/components/data/read';
import { useApp } from '@/components/data/use-viewer';
import { SignatureDebugger } from '@/components/debugger/signature-debugger';
import { Banner } from '@/components/ui/banner';
import { Button, ButtonLink } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { CodeBlock } from '@/components/ui/code-block';
import { copyText } from '@/components/ui/copy-text';
import { Dialog } from '@/components/ui/dialog';
import { Loaded } from '@/components/ui/states';
import { ExactTime, useNow } from '@/components/ui/time';
import { MINUTE_MS, SECOND_MS } from '@/policy/time';
import { curlFor } from './curl';
import { Body, HeaderList } from './exchange';

const REQUEST = '/app/{app_id}/delivery/{delivery_id}/attempt/{attempt_id}/request';

// What Standard Webhooks libraries allow.
const SIGNATURE_LIFE_MS = 5 * MINUTE_MS;

export function UnsentCard({ delivery }: { delivery: DeliveryDetailOut }): ReactNode {
  const t = useTranslations('deliveries.request');
  return (
    <Card title={t('title')} description={t(delivery.inFlight ? 'inFlight' : 'unsent')}>
      <Body label={t('body')} text={delivery.requestBody} />
    </Card>
  );
}

export function RequestCard({ delivery, attempt }: { delivery: DeliveryDetailOut; attempt: AttemptOut }): ReactNode {
  const t = useTranslations('deliveries.request');
  const withheld = useTranslations('endpoints.withheld');
  const scripted = useTranslations('shaping.request');
  const { canWrite, path, params: app } = useApp();
  const params = { ...app, delivery_id: delivery.id, attempt_id: attempt.id };
  const request = useRead(REQUEST, { params });
  const copy = useAction(
    async (api) => {
      const signed = await api(`GET ${REQUEST}`, { params, query: { repeatable: true } });
      try {
        await copyText(curlFor(signed).command);
        return { signed, copied: true };
      } catch {
        // Some browsers refuse after a wait, and all do without https. The command is then on screen.
        return { signed, copied: false };
      }
    },
    { done: ({ copied }) => (copied ? t('copied') : [t('notCopied'), 'warn']) },
  );
  const script = request.data?.script;
  const offered = canWrite && !delivery.erased && script !== 'unsent';
  const previewHref = `${path}/endpoints/${delivery.endpointId}?tab=shaping&sample=${delivery.msgId}`;
  // Read-only access sees a notice's body with its URL masked.
  const comparable = !delivery.erased && (canWrite || delivery.kind !== 'notice');

  return (
    <Card
      title={t('titleOf', { number: attempt.number })}
      description={script === 'shown' ? scripted(script) : !canWrite && !script && withheld('request')}
      actions={
        <>
          {request.data && comparable && <DebuggerDialog request={request.data} number={attempt.number} />}
          {script && canWrite && !delivery.erased && (
            <ButtonLink size="sm" href={previewHref} prefetch={false}>
              {scripted('preview')}
            </ButtonLink>
          )}
          {offered && (
            <Button size="sm" icon={Terminal} busy={copy.busy} onClick={() => copy.run()}>
              {t('curl')}
            </Button>
          )}
        </>
      }
    >
      <div className="grid grid-cols-1 gap-4">
        {offered && copy.answer && <CurlNote request={copy.answer.signed} open={!copy.answer.copied} />}
        <Loaded query={request}>
          {({ method, url, headers, body }) =>
            script && script !== 'shown' ? (
              <p className="text-muted">{scripted(script)}</p>
            ) : (
              <>
                <div className="grid grid-cols-1 gap-2">
                  <p className="font-mono text-xs wrap-anywhere">
                    <span className="font-semibold">{method}</span> {url}
                  </p>
                  <HeaderList headers={headers} />
                </div>
                <Body label={t('body')} text={delivery.erased ? null : body} />
              </>
            )
          }
        </Loaded>
      </div>
    </Card>
  );
}

function DebuggerDialog({ request: { headers, body }, number }: { request: RequestOut; number: number }): ReactNode {
  const t = useTranslations('receiver.debugger');
  if (body === null) return null;
  const trigger = (
    <Button size="sm" icon={Bug}>
      {t('title')}
    </Button>
  );
  return (
    <Dialog wide title={t('title')} description={t('description', { number })} trigger={trigger}>
      <SignatureDebugger headers={headers} body={body} />
    </Dialog>
  );
}

function CurlNote({ request, open }: { request: RequestOut; open: boolean }): ReactNode {
  const t = useTranslations('deliveries.request');
  const format = useFormatter();
  const { command, blanks } = curlFor(request);
  const endsAt = Number(request.headers['webhook-timestamp']) * SECOND_MS + SIGNATURE_LIFE_MS;
  if (useNow() > endsAt) return <Banner tone="warn" role="status" title={t('curlExpired')} />;
  return (
    <Banner
      tone={blanks.length > 0 ? 'warn' : 'neutral'}
      role="status"
      title={blanks.length > 0 ? t('curlBlanks', { blanks: format.list(blanks) }) : t('curlReady')}
    >
      <p className="text-muted">{t.rich('curlSigned', { time: () => <ExactTime at={endsAt} /> })}</p>
      <details open={open}>
        <summary className="mb-1 cursor-pointer text-muted">{t('curlCommand')}</summary>
        <CodeBlock label={t('curlCommand')} code={command} wrap />
      </details>
    </Banner>
  );
}
