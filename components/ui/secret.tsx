'use client';

import { Eye, EyeOff } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Button } from './button';
import { CopyButton } from './copy';

interface SecretProps {
  /** Dots stand in its place while it is undefined. */
  value: string | undefined;
  /** Adds a Reveal or Hide button. Without it, this shows a secret that was just made. */
  onReveal?: (revealed: boolean) => void;
  /** While it is being fetched. */
  busy?: boolean;
}

export function Secret({ value, onReveal, busy }: SecretProps): ReactNode {
  const t = useTranslations('ui');
  return (
    <div className="flex min-h-9 items-center gap-1 rounded-md border bg-canvas py-1 pr-1 pl-3">
      {value === undefined ? (
        <span aria-hidden className="grow truncate font-mono text-xs text-muted">
          {'•'.repeat(32)}
        </span>
      ) : (
        <>
          <code className="min-w-0 grow text-xs break-all">{value}</code>
          <CopyButton text={value} />
        </>
      )}
      {onReveal && (
        <Button size="sm" variant="ghost" busy={busy} icon={value ? EyeOff : Eye} onClick={() => onReveal(!value)}>
          {t(value ? 'hide' : 'reveal')}
        </Button>
      )}
    </div>
  );
}
