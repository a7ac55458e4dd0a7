'use client';

import { Check, Copy } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { type ReactNode, useState } from 'react';
import { Button } from './button';
import { copyText } from './copy-text';
import { useToast } from './toast';

const CHECK_SHOWN_MS = 1500;

/** An icon alone, or a labelled button when it has children. */
export function CopyButton({
  text,
  label,
  children,
}: {
  text: string;
  label?: string;
  children?: ReactNode;
}): ReactNode {
  const t = useTranslations('ui');
  const toast = useToast();
  const [copied, setCopied] = useState(false);

  async function copy(): Promise<void> {
    try {
      await copyText(text);
      setCopied(true);
      setTimeout(() => setCopied(false), CHECK_SHOWN_MS);
    } catch {
      toast(t('copyRefused'), 'bad');
    }
  }

  return (
    <span className="relative inline-flex">
      <Button
        size="sm"
        variant={children ? 'secondary' : 'ghost'}
        icon={copied ? Check : Copy}
        aria-label={children ? undefined : (label ?? t('copy'))}
        onClick={() => void copy()}
      >
        {children}
      </Button>
      <span aria-live="polite" className="sr-only">
        {copied && t('copied')}
      </span>
    </span>
  );
}

/** An id or the like, with a button that copies it. */
export function Copyable({ text }: { text: string }): ReactNode {
  return (
    <span className="-my-1 inline-flex max-w-full items-center gap-0.5">
      <span title={text} className="truncate font-mono text-xs">
        {text}
      </span>
      <CopyButton text={text} />
    </span>
  );
}
