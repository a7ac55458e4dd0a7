'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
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
