'use client';

import clsx from 'clsx';
import { Check, Ellipsis, Flag, type LucideIcon, Mail, Send, X } from 'lucide-react';
import { useFormatter, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { DeliveryDetailOut } from '@/api/schemas/delivery';
import { ExactTime, RelativeTime, useDuration, useNow } from '@/components/ui/time';
import { type Tone, TONES } from '@/components/ui/tone';
import { SECOND_MS } from '@/policy/time';
import { Result, useStatusLook } from './status';

const PLANNED_SHOWN = 4;

interface TimelineProps {
  delivery: DeliveryDetailOut;
  selectedId: string | undefined;
  onSelect: (number: number) => void;
}

/** From creation, through the attempts made and those planned, to where it ended or would. */
export function Timeline({ delivery, selectedId, onSelect }: TimelineProps): ReactNode {
  const ending = useStatusLook()(delivery);
  const t = useTranslations('deliveries');
  const duration = useDuration();
  const now = useNow();
  const { attempts, plannedAttempts, givesUpAt, finishedAt, inFlight, waitingFor } = delivery;
  const next = { number: delivery.attemptCount + 1 };
  const heldBy =
    !inFlight &&
    (waitingFor === 'breaker' || waitingFor === 'pause' || waitingFor === 'hold' || waitingFor === 'order') &&
    waitingFor;
  return (
    <ol className="p-2">
      <Step icon={Mail} at={delivery.createdAt} title={t('timeline.created')} />
      {attempts.map(({ id, number, at, succeeded, statusCode, error, durationMs }) => (
        <Step
          key={id}
          icon={succeeded ? Check : X}
          tone={succeeded ? 'good' : error === 'script-cancelled' ? 'neutral' : 'bad'}
          at={at}
          selected={id === selectedId}
          title={
            <button
              type="button"
              aria-pressed={id === selectedId}
              onClick={() => onSelect(number)}
              className="after:absolute after:inset-0"
            >
              {t(delivery.hookCall?.probe ? 'timeline.probe' : 'timeline.attempt', { number })}
            </button>
          }
        >
          <span className="text-xs text-muted">{duration(durationMs)}</span>
          <Result result={statusCode ?? error ?? ''} succeeded={succeeded} />
        </Step>
      ))}
      {inFlight && <Step icon={Send} tone="accent" title={t('timeline.inFlight', next)} />}
      {heldBy && <Step planned title={t(`timeline.after.${heldBy}`, next)} />}
      {plannedAttempts
        .slice(0, PLANNED_SHOWN)
        .map(({ number, at }) =>
          Date.parse(at) <= now + SECOND_MS && number === next.number ? (
            <Step key={number} planned title={t('timeline.due', next)} />
          ) : (
            <Step key={number} planned at={at} title={t('timeline.planned', { number })} />
          ),
        )}
      <LaterAttempts attempts={plannedAttempts.slice(PLANNED_SHOWN)} />
      {givesUpAt && (
        <Step
          planned
          icon={Flag}
          at={givesUpAt}
          title={t(waitingFor === 'breaker' ? 'timeline.endsUnprobed' : 'timeline.givesUp')}
        />
      )}
      {finishedAt && <Step icon={Flag} tone={ending.tone} at={finishedAt} title={ending.name} />}
    </ol>
  );
}

function LaterAttempts({ attempts }: { attempts: DeliveryDetailOut['plannedAttempts'] }): ReactNode {
  const t = useTranslations('deliveries.timeline');
  const format = useFormatter();
  if (attempts.length === 0) return null;
  return (
    <Step
      planned
      icon={Ellipsis}
      title={
        <details>
          <summary className="list-none hover:text-ink">{t('more', { count: attempts.length })}</summary>
          <ol className="mt-1 text-xs leading-5 font-normal tabular-nums">
            {attempts.map(({ number, at }) => (
              <li key={number}>
                {number}. {format.dateTime(new Date(at), { dateStyle: 'medium', timeStyle: 'short' })}
              </li>
            ))}
          </ol>
        </details>
      }
    />
  );
}

interface StepProps {
  title: ReactNode;
  at?: string;
  icon?: LucideIcon;
  tone?: Tone;
  planned?: boolean;
  selected?: boolean;
  children?: ReactNode;
}

function Step({ title, at, icon: Icon, tone = 'neutral', planned, selected, children }: StepProps): ReactNode {
  return (
    <li
      className={clsx(
        'group relative flex gap-3 rounded-md px-2 py-1.5',
        selected ? 'bg-sunken' : 'has-[button]:hover:bg-canvas',
      )}
    >
      <span
        className={clsx(
          'absolute top-7 -bottom-1 left-4.5 z-1 border-l border-line-strong group-last:hidden',
          planned && 'border-dashed',
        )}
      />
      <span
        className={clsx(
          'grid size-5.25 shrink-0 place-items-center rounded-full border',
          planned
            ? 'border-dashed border-line-strong text-muted'
            : [TONES[tone].fill, TONES[tone].text, TONES[tone].border],
        )}
      >
        {Icon && <Icon className="size-3 stroke-[2.25]" />}
      </span>
      <div className="min-w-0 grow">
        <div className="flex items-center gap-2">
          <div className={clsx('grow font-medium', planned && 'text-muted')}>{title}</div>
          {children}
        </div>
        {at && <p className="text-xs text-muted">{planned ? <RelativeTime at={at} /> : <ExactTime at={at} />}</p>}
      </div>
    </li>
  );
}
