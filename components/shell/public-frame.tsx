'use client';

import clsx from 'clsx';
import { Languages } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { ReturnLink } from '@/components/branding/return-link';
import { Button } from '@/components/ui/button';
import { Menu } from '@/components/ui/menu';
import { useDocumentTitle } from '@/components/ui/page';
import { Logo } from './logo';
import { PreferenceChoices } from './preference-choices';

/** Around a page that needs no sign-in. */
export function PublicFrame({ narrow, children }: { narrow?: boolean; children: ReactNode }): ReactNode {
  const t = useTranslations('shell');
  return (
    <>
      <header className="flex h-14 items-center justify-between px-4 sm:px-6">
        <Logo />
        <div className="ml-auto min-w-0 px-2">
          <ReturnLink />
        </div>
        <Menu trigger={<Button variant="ghost" icon={Languages} aria-label={t('preferences')} />}>
          <PreferenceChoices />
        </Menu>
      </header>
      <main className={clsx('mx-auto px-4 pb-16', narrow ? 'max-w-108 pt-[10vh]' : 'max-w-4xl pt-6')}>{children}</main>
    </>
  );
}

interface EnvelopeProps {
  title: string;
  description?: ReactNode;
  /** A line under the card, such as a link to signing up. */
  footer?: ReactNode;
  children?: ReactNode;
}

/** A whole page with one small card on it: signing in, a link's landing, an error. */
export function Envelope({ title, description, footer, children }: EnvelopeProps): ReactNode {
  useDocumentTitle(title);
  return (
    <PublicFrame narrow>
      <div className="overflow-clip rounded-xl border bg-surface shadow-card">
        <div className="h-1.5 airmail" />
        <div className="grid grid-cols-1 gap-5 p-6 sm:p-8">
          <div>
            <h1 className="text-xl font-semibold tracking-tight wrap-anywhere">{title}</h1>
            {description && <p className="mt-1 wrap-anywhere text-muted">{description}</p>}
          </div>
          {children}
        </div>
      </div>
      {footer && <div className="mt-4 text-center text-muted">{footer}</div>}
    </PublicFrame>
  );
}
