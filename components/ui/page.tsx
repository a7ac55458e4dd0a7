'use client';

import { ChevronLeft } from 'lucide-react';
import Link from 'next/link';
import { type ReactNode, useEffect } from 'react';
import { useBrand } from '@/components/branding/use-brand';

interface PageProps {
  title: string;
  /** Beside the title: a status, usually. */
  badge?: ReactNode;
  description?: ReactNode;
  back?: { href: string; label: string };
  actions?: ReactNode;
  children?: ReactNode;
}

export function useDocumentTitle(title: string): void {
  const { name } = useBrand();
  useEffect(() => {
    document.title = `${title} · ${name}`;
  }, [title, name]);
}

/** A page's header, and its sections evenly spaced below. */
export function Page({ title, badge, description, back, actions, children }: PageProps): ReactNode {
  useDocumentTitle(title);
  return (
    <div className="grid grid-cols-1 gap-5">
      <div>
        {back && (
          <Link
            href={back.href}
            className="mb-1 -ml-1 inline-flex h-6 items-center rounded-sm text-muted hover:text-ink"
          >
            <ChevronLeft />
            {back.label}
          </Link>
        )}
        <div className="flex flex-wrap items-start justify-between gap-x-6 gap-y-3">
          <div className="min-w-0 grow basis-72">
            <div className="flex min-h-8 flex-wrap items-center gap-x-3 gap-y-1">
              <h1 className="text-xl font-semibold tracking-tight wrap-anywhere">{title}</h1>
              {badge}
            </div>
            {description && <div className="mt-0.5 max-w-3xl wrap-anywhere text-muted">{description}</div>}
          </div>
          {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
        </div>
      </div>
      {children}
    </div>
  );
}
