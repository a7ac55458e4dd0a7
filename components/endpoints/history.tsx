'use client';

import clsx from 'clsx';
import { Ban, Check, KeyRound, type LucideIcon, Pause, Pencil, Play, Plus, Power, Unplug } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { HistoryEntryOut } from '@/api/schemas/endpoint';
import { Actor } from '@/components/access/actor';
import { useList } from '@/components/data/read';
import { useResultName } from '@/components/deliveries/status';
import { Card } from '@/components/ui/card';
import { Loaded, LoadMore } from '@/components/ui/states';
import { ExactTime, RelativeTime } from '@/components/ui/time';
import { type Tone, TONES } from '@/components/ui/tone';
import type { BreakerCause } from '@/policy/breaker';
import type { DisabledReason } from '@/policy/health';
import type { Texts } from '@/text/portal';
import { useEndpoint } from './use-endpoint';

const LOOKS = {
  created: [Plus, 'neutral'],
  edited: [Pencil, 'neutral'],
  'secret-rotated': [KeyRound, 'neutral'],
  'headers-changed': [Pencil, 'neutral'],
  opened: [Unplug, 'bad'],
  closed: [Check, 'good'],
  disabled: [Ban, 'bad'],
  activated: [Power, 'good'],
  paused: [Pause, 'neutral'],
  resumed: [Play, 'neutral'],
} satisfies Record<string, [LucideIcon, Tone]>;

/** The fields that the actions record between them. */
interface Detail {
  url?: string;
  changes?: Record<string, { from?: unknown; to?: unknown }>;
  set?: string[];
  removed?: string[];
  cause?: BreakerCause;
  reason?: DisabledReason;
  lastError?: { result: string } | null;
  missed?: number;
  overlapUntil?: string;
}

export function History(): ReactNode {
  const history = useList('/app/{app_id}/endpoint/{endpoint_id}/history', { params: useEndpoint().params, live: true });
  return (
    <Card flush>
      <Loaded query={history}>
        {({ rows }) => (
          <ol className="divide-y">
            {rows.map((entry) => (
              <Entry key={entry.id} entry={entry} />
            ))}
          </ol>
        )}
      </Loaded>
      <LoadMore query={history} />
    </Card>
  );
}

type FieldName = keyof Texts['endpoints']['history']['fields'];

function Change({ field, from, to }: { field: string; from?: unknown; to?: unknown }): ReactNode {
  const t = useTranslations('endpoints.history');
  const key = `fields.${field as FieldName}` as const;

  function written(value: unknown): string {
    if (typeof value === 'boolean') return t(value ? 'yes' : 'no');
    if (Array.isArray(value)) return value.join(', ') || t('all');
    if (value == null || value === '') return '–';
    return typeof value === 'string' ? value : JSON.stringify(value);
  }

  return (
    <p>
      {t.has(key) ? t(key) : field}:{' '}
      <span className="font-mono text-xs">
        <del>{written(from)}</del> → <ins className="text-ink no-underline">{written(to)}</ins>
      </span>
    </p>
  );
}

function Entry({ entry }: { entry: HistoryEntryOut }): ReactNode {
  const t = useTranslations('endpoints');
  const resultName = useResultName();
  const action = entry.action as keyof typeof LOOKS;
  const [Icon, tone] = LOOKS[action];
  const {
    url,
    changes = {},
    set = [],
    removed = [],
    cause,
    reason,
    lastError,
    missed,
    overlapUntil,
  } = entry.detail as Detail;
  const why = cause ?? reason;
  return (
    <li className="flex gap-3 px-4 py-3">
      <span
        className={clsx('grid size-6 shrink-0 place-items-center rounded-full', TONES[tone].fill, TONES[tone].text)}
      >
        <Icon className="size-3.5" />
      </span>
      <div className="min-w-0 grow pt-0.5 wrap-anywhere text-muted">
        <div className="flex flex-wrap justify-between gap-x-4">
          <p>
            <span className="font-medium text-ink">{t(`history.actions.${action}`)}</span> ·{' '}
            {entry.actor === null ? t('history.byPolicy') : <Actor name={entry.actor} />}
          </p>
          <RelativeTime at={entry.at} />
        </div>
        {url && <p className="font-mono text-xs leading-5">{url}</p>}
        {why && why !== 'manual' && (
          <p>
            {t(`health.reasons.${why}`)} {lastError && t('history.lastError', { result: resultName(lastError.result) })}
          </p>
        )}
        {missed ? <p>{t('history.missed', { count: missed })}</p> : null}
        {overlapUntil && overlapUntil > entry.at && (
          <p>{t.rich('history.overlap', { time: () => <ExactTime at={overlapUntil} /> })}</p>
        )}
        {set.length > 0 && <p>{t('history.set', { names: set.join(', ') })}</p>}
        {removed.length > 0 && <p>{t('history.removed', { names: removed.join(', ') })}</p>}
        {Object.entries(changes).map(([field, change]) => (
          <Change key={field} field={field} {...change} />
        ))}
      </div>
    </li>
  );
}
