'use client';

import clsx from 'clsx';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { AuditEntryOut } from '@/api/schemas/audit';
import { Actor } from '@/components/access/actor';
import { ExactTime } from '@/components/ui/time';
import { ERASED } from '@/policy/audit';
import type { Filter } from './filter';
import { useActionName } from './wording';

const LONGEST_VALUE = 300;

function Change({ field, change }: { field: string; change: AuditEntryOut['changes'][string] }): ReactNode {
  const t = useTranslations('audit');
  function written(value: unknown): string {
    if (typeof value === 'boolean') return t(value ? 'yes' : 'no');
    if (value === null || value === '') return '–';
    const text = (typeof value === 'string' ? value : JSON.stringify(value)).replaceAll(ERASED, t('erased'));
    return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE).toWellFormed()}…` : text;
  }
  const { from, to, changed } = change;
  return (
    <li className="font-mono text-xs leading-5">
      {field}: {changed && <span className="font-sans italic">{t('changed')}</span>}
      {from !== undefined &&
        (to === undefined ? (
          written(from)
        ) : (
          <>
            <del>{written(from)}</del> →{' '}
          </>
        ))}
      {to !== undefined && <ins className="text-ink no-underline">{written(to)}</ins>}
    </li>
  );
}

export function Entry({
  entry,
  set,
  withApp,
}: {
  entry: AuditEntryOut;
  set: Filter['set'];
  withApp: boolean;
}): ReactNode {
  const t = useTranslations('audit');
  const actionName = useActionName();
  const { at, actor, ip, action, appId, appName, targetId, changes } = entry;
  const pick = (name: keyof Filter['values'], value: string | null, text?: ReactNode): ReactNode =>
    value && (
      <button
        type="button"
        title={t('filter.only')}
        onClick={() => set({ [name]: value })}
        className={clsx('min-h-6 min-w-0 text-left hover:text-ink hover:underline', !text && 'font-mono text-xs')}
      >
        {text ?? value}
      </button>
    );
  const who = actor.name === ERASED ? t('erased') : <Actor name={actor.name} />;
  return (
    <li className="grid grid-cols-1 px-4 py-2.5 wrap-anywhere text-muted">
      <div className="flex flex-wrap items-center justify-between gap-x-4">
        <p className="font-medium text-ink">{pick('action', action, actionName(action))}</p>
        <span className="text-xs tabular-nums">
          <ExactTime at={at} />
        </span>
      </div>
      <div className="flex flex-wrap items-center gap-x-3">
        {actor.kind === 'operator' || actor.kind === 'anonymous'
          ? t(`actor.${actor.kind}`)
          : actor.id
            ? pick('actor_id', actor.id, who)
            : pick('actor_kind', actor.kind, who)}
        {actor.kind === 'visitor' && pick('session_id', actor.sessionId)}
        {pick('ip', ip)}
        {withApp && pick('app_id', appId, appName ?? undefined)}
        {targetId !== appId && pick('target_id', targetId)}
      </div>
      <ul>
        {Object.entries(changes).map(([field, change]) => (
          <Change key={field} field={field} change={change} />
        ))}
      </ul>
    </li>
  );
}
