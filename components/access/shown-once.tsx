'use client';

import { useTranslations } from 'next-intl';
import { type ReactNode, useEffect } from 'react';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { CodeBlock } from '@/components/ui/code-block';

interface ShownOnceProps {
  title: string;
  hint: string;
  label: string;
  secret: string;
  close: () => void;
}

/** A dialog's last step: a new token or link, of which the server keeps only a hash. */
export function ShownOnce({ title, hint, label, secret, close }: ShownOnceProps): ReactNode {
  const t = useTranslations('access');
  useEffect(() => {
    // Escape or a stray click on the backdrop would close the dialog, and the secret would be gone for good.
    const stop = new AbortController();
    const options = { capture: true, signal: stop.signal };
    const isOutside = ({ target }: Event): boolean => !(target instanceof Element && target.closest('[role=dialog]'));
    window.addEventListener('pointerdown', (event) => isOutside(event) && event.stopPropagation(), options);
    window.addEventListener('keydown', (event) => event.key === 'Escape' && event.stopPropagation(), options);
    return () => stop.abort();
  }, []);
  return (
    <div className="grid grid-cols-1 gap-4">
      <Banner tone="good" role="status" title={title}>
        <p>{hint}</p>
      </Banner>
      <CodeBlock label={label} code={secret} wrap />
      <Button variant="primary" autoFocus onClick={close} className="justify-self-end">
        {t('done')}
      </Button>
    </div>
  );
}
