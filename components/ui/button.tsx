import clsx from 'clsx';
import { LoaderCircle, type LucideIcon } from 'lucide-react';
import Link from 'next/link';
import type { ComponentProps, ReactNode } from 'react';

const VARIANTS = {
  primary: 'bg-accent text-on-accent shadow-card hover:bg-accent/90',
  secondary: 'border border-line-strong bg-surface text-ink shadow-card hover:bg-sunken',
  ghost: 'text-muted hover:bg-sunken hover:text-ink',
  danger: 'border border-bad/40 bg-surface text-bad shadow-card hover:bg-bad-soft',
};

interface Look {
  variant?: keyof typeof VARIANTS;
  size?: 'sm' | 'md';
  icon?: LucideIcon;
}

function classesOf({ variant = 'secondary', size = 'md' }: Look, iconOnly: boolean): string {
  return clsx(
    'inline-flex shrink-0 items-center justify-center gap-1.5 rounded-md font-medium whitespace-nowrap transition-colors disabled:opacity-50',
    VARIANTS[variant],
    size === 'sm' ? 'h-7 text-xs [&>svg]:size-3.5' : 'h-8 text-sm',
    iconOnly ? 'aspect-square' : size === 'sm' ? 'px-2' : 'px-3',
  );
}

/** With an icon and no children it needs an `aria-label`. */
export function Button({
  variant,
  size,
  icon: Icon,
  busy = false,
  className,
  children,
  onClick,
  ...rest
}: Look & { busy?: boolean } & ComponentProps<'button'>): ReactNode {
  return (
    <button
      type="button"
      title={rest['aria-label']}
      {...rest}
      // Not `disabled`, which would drop the keyboard's focus.
      aria-disabled={busy || undefined}
      onClick={(event) => (busy ? event.preventDefault() : onClick?.(event))}
      className={clsx(classesOf({ variant, size }, !children), className)}
    >
      {busy ? <LoaderCircle className="animate-spin" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function ButtonLink({
  variant,
  size,
  icon: Icon,
  className,
  children,
  ...rest
}: Look & ComponentProps<typeof Link>): ReactNode {
  return (
    <Link {...rest} className={clsx(classesOf({ variant, size }, !children), className)}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}
