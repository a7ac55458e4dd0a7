import clsx from 'clsx';
import type { ReactNode } from 'react';
import { type Tone, TONES } from './tone';

/** A list of labelled values, each a `Fact`. */
export function Facts({ children }: { children: ReactNode }): ReactNode {
  return (
    <dl className="grid grid-cols-[fit-content(40%)_minmax(0,1fr)] items-baseline gap-x-6 gap-y-2.5">{children}</dl>
  );
}

export function Fact({ label, children }: { label: ReactNode; children: ReactNode }): ReactNode {
  return (
    <>
      <dt className="wrap-break-word text-muted">{label}</dt>
      <dd className="wrap-anywhere">{children}</dd>
    </>
  );
}

/** A strip of headline figures, each a `Stat`. */
export function Stats({ children }: { children: ReactNode }): ReactNode {
  return <dl className="flex flex-wrap gap-px overflow-clip rounded-lg border bg-line shadow-card">{children}</dl>;
}

export function Stat({
  label,
  hint,
  tone,
  children,
}: {
  label: ReactNode;
  hint?: ReactNode;
  tone?: Tone;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="min-w-0 grow basis-40 bg-surface px-4 py-3">
      <dt className="text-xs text-muted">{label}</dt>
      <dd className={clsx('mt-1 text-2xl font-semibold tracking-tight tabular-nums', tone && TONES[tone].text)}>
        {children}
      </dd>
      {hint && <dd className="mt-0.5 text-xs text-muted">{hint}</dd>}
    </div>
  );
}

export function Progress({ label, value, max }: { label: string; value: number; max: number }): ReactNode {
  return (
    <div
      role="progressbar"
      aria-label={label}
      aria-valuenow={Math.min(value, max)}
      aria-valuemax={max}
      className="h-1.5 overflow-clip rounded-full bg-line"
    >
      <div
        className="h-full rounded-full bg-chart-accent transition-[width]"
        style={{ width: `${Math.min(100, (100 * value) / (max || 1))}%` }}
      />
    </div>
  );
}
