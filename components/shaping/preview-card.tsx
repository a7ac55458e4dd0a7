'use client';

import clsx from 'clsx';
import { Ban, FilterX } from 'lucide-react';
import { useFormatter, useTranslations } from 'next-intl';
import { parseAsString, useQueryState } from 'nuqs';
import { type ReactNode, useState } from 'react';
import type { PreviewOut } from '@/api/schemas/shaping';
import { ApiError } from '@/client/api-error';
import { useErrorText } from '@/components/data/error-text';
import { useRead } from '@/components/data/read';
import { Body, HeaderList } from '@/components/deliveries/exchange';
import { useEndpoint } from '@/components/endpoints/use-endpoint';
import { useMessage } from '@/components/messages/use-message';
import { Banner } from '@/components/ui/banner';
import { Card } from '@/components/ui/card';
import { Field, Input, Select, Textarea } from '@/components/ui/fields';
import { JsonBlock } from '@/components/ui/json-block';
import { Failed, Loaded, Loading } from '@/components/ui/states';
import { filteredBy } from '@/policy/filter';
import { CODE_AREA } from './filter-card';
import { placeInFilter } from './json-in';
import type { ScriptValues } from './script-card';
import { type Sample, usePreview } from './use-preview';

type Drafts = { filter: string; script: ScriptValues };

const OWN = 'own';
const LOOKED_AT = 100;
const OFFERED = 20;

export function PreviewCard(drafts: Drafts): ReactNode {
  const t = useTranslations('shaping.preview');
  const { endpoint, params } = useEndpoint();
  const types = endpoint.filterTypes ?? [];
  // The list takes no patterns.
  const named = types.length > 0 && types.length <= 100 && !types.some((type) => type.includes('*'));
  const messages = useRead('/app/{app_id}/msg', {
    params: { app_id: params.app_id },
    query: { limit: LOOKED_AT, with_content: false, event_types: named ? types : undefined },
  });
  const filter = { filterTypes: types, channels: endpoint.channels ?? [] };
  return (
    <Card title={t('title')} description={t('description')} className="lg:sticky lg:top-4">
      <Loaded query={messages}>
        {({ data }) => {
          const wanted = data.filter(
            ({ erased, eventType, channels }) =>
              !erased && !filteredBy(filter, { eventType, channels: channels ?? [] }),
          );
          return <Chooser offered={wanted.slice(0, OFFERED)} {...drafts} />;
        }}
      </Loaded>
    </Card>
  );
}

type Offered = { id: string; eventType: string; eventId: string | null; timestamp: string };

function Chooser({ offered, ...drafts }: Drafts & { offered: Offered[] }): ReactNode {
  const t = useTranslations('shaping.preview');
  const format = useFormatter();
  const { filterTypes } = useEndpoint().endpoint;
  // A newer message must not take its place under the viewer's hands.
  const [first] = useState(offered[0]?.id ?? OWN);
  const [chosen, choose] = useQueryState('sample', parseAsString.withDefault(first));
  const [own, setOwn] = useState({
    eventType: filterTypes?.find((type) => !type.includes('*')) ?? offered[0]?.eventType ?? 'order.created',
    payload: '{ "store": { "id": 7 }, "total": 120 }',
  });
  return (
    <div className="grid grid-cols-1 gap-4">
      <Field label={t('message')} hint={offered.length === 0 && t('noMessages')}>
        <Select value={chosen} onChange={(event) => void choose(event.target.value)}>
          {chosen !== OWN && !offered.some(({ id }) => id === chosen) && <option value={chosen}>{chosen}</option>}
          {offered.map(({ id, eventType, eventId, timestamp }) => (
            <option key={id} value={id}>
              {eventType} · {format.dateTime(new Date(timestamp), { dateStyle: 'medium', timeStyle: 'medium' })} ·{' '}
              {eventId ?? id.slice(-8)}
            </option>
          ))}
          <option value={OWN}>{t('own')}</option>
        </Select>
      </Field>
      {chosen === OWN ? (
        <>
          <Field label={t('eventType')}>
            <Input value={own.eventType} onChange={(event) => setOwn({ ...own, eventType: event.target.value })} />
          </Field>
          <Field label={t('payload')}>
            <Textarea
              {...CODE_AREA}
              value={own.payload}
              onChange={(event) => setOwn({ ...own, payload: event.target.value })}
            />
          </Field>
        </>
      ) : (
        <Published id={chosen} />
      )}
      {drafts.script.code.trim() !== '' && !drafts.script.enabled && <p className="text-muted">{t('scriptOff')}</p>}
      <Outcome sample={chosen === OWN ? own : { msgId: chosen }} {...drafts} />
    </div>
  );
}

function Published({ id }: { id: string }): ReactNode {
  const t = useTranslations('shaping.preview');
  const payload = useMessage(id).data?.payload;
  return (
    <details>
      <summary className="mb-1 cursor-pointer text-muted">{t('published')}</summary>
      {payload && <JsonBlock label={t('published')} text={payload} />}
    </details>
  );
}

const FIELDS = ['payloadFilter', 'code', 'variables', 'eventType', 'payload'] as const;

function Outcome(typed: Drafts & { sample: Sample }): ReactNode {
  const t = useTranslations('shaping.preview');
  const errorText = useErrorText();
  const { data, error, refetch, stale } = usePreview(typed);

  function shown(): ReactNode {
    if (!error) return data ? <Verdict preview={data} code={stale ? '' : typed.script.code} /> : <Loading rows={3} />;
    if (!(error instanceof ApiError) || ![409, 422].includes(error.status ?? 0))
      return <Failed error={error} onRetry={() => void refetch()} />;
    const field = FIELDS.find((name) => name === error.causes[0]?.field[0]) ?? 'message';
    const place = placeInFilter(error);
    return (
      <Banner tone="warn" role="status" title={t(`mend.${field}`)}>
        <p className="text-muted">
          {place && <code className="text-xs">{place}: </code>}
          {errorText(error)}
        </p>
      </Banner>
    );
  }
  return (
    <div aria-busy={stale || undefined} className={clsx('grid grid-cols-1 gap-4', stale && 'opacity-60')}>
      {shown()}
    </div>
  );
}

function Verdict({ preview, code }: { preview: PreviewOut; code: string }): ReactNode {
  const t = useTranslations('shaping.preview');
  const { filteredBy: part, request, cancelled, scriptFault } = preview;
  const line = scriptFault?.line ? code.split('\n')[scriptFault.line - 1]?.trim() : '';
  return (
    <>
      {part ? (
        <Banner role="status" icon={FilterX} title={t(`filtered.${part}`)}>
          {request && <p className="text-muted">{t('byHand')}</p>}
        </Banner>
      ) : (
        request && <Banner tone="good" role="status" title={t('matches')} />
      )}
      {cancelled && <Banner role="status" icon={Ban} title={t('cancelled')} />}
      {scriptFault && (
        <Banner tone="bad" role="status" title={t(`faults.${scriptFault.fault}`, { line: scriptFault.line ?? 0 })}>
          {scriptFault.message && <p className="font-mono text-xs">{scriptFault.message}</p>}
          {line && (
            <p className="truncate font-mono text-xs text-muted">
              {scriptFault.line} | {line}
            </p>
          )}
        </Banner>
      )}
      {request && (
        <>
          <p className="font-mono text-xs wrap-anywhere">
            <span className="font-semibold">{request.method}</span> {request.url}
          </p>
          <Body label={t('body')} text={request.body} />
          <HeaderList headers={request.headers} />
        </>
      )}
    </>
  );
}
