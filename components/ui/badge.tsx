import clsx from 'clsx';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { type Tone, TONES } from './tone';

interface BadgeProps {
  tone?: Tone;
  icon?: LucideIcon;
  mono?: boolean;
  children: ReactNode;
}

export function Badge({ tone = 'neutral', icon: Icon, mono, children }: BadgeProps): ReactNode {
  return (
    <span
      className={clsx(
        'inline-flex h-5 max-w-full shrink-0 items-center gap-1 rounded-sm px-1.5 align-middle text-xs',
        mono ? 'font-mono font-normal' : 'font-medium',
        TONES[tone].fill,
        TONES[tone].text,
      )}
    >
      {Icon && <Icon className="size-3 stroke-[2.25]" />}
      <span className="truncate">{children}</span>
    </span>
  );
}
