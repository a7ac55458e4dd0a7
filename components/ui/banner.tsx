import clsx from 'clsx';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { type Tone, TONES } from './tone';

interface BannerProps {
  tone?: Tone;
  icon?: LucideIcon;
  title: ReactNode;
  actions?: ReactNode;
  role?: 'alert' | 'status';
  children?: ReactNode;
  /** Runs the banner's whole width, under both its text and its actions. */
  below?: ReactNode;
}

export function Banner({ tone = 'neutral', icon, title, actions, role, children, below }: BannerProps): ReactNode {
  const { fill, border, text } = TONES[tone];
  const Icon = icon ?? TONES[tone].icon;
  return (
    <div
      role={role}
      className={clsx('flex flex-wrap items-start gap-x-4 gap-y-3 rounded-lg border px-4 py-3', fill, border)}
    >
      <div className="flex min-w-0 grow basis-64 gap-2.5 self-center">
        <Icon className={clsx('mt-0.5', text)} />
        <div className="min-w-0 grow space-y-1 wrap-anywhere">
          <div className="font-medium">{title}</div>
          {children}
        </div>
      </div>
      {actions && <div className="flex flex-wrap gap-2">{actions}</div>}
      {below && <div className="w-full sm:pl-6.5">{below}</div>}
    </div>
  );
}
