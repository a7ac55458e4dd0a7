'use client';

import Link from 'next/link';
import type { ReactNode } from 'react';
import { initialOf } from '@/components/branding/look';
import { useBrand } from '@/components/branding/use-brand';
import type { Brand } from '@/policy/branding';
import { OWN_NAME } from '@/text/brand';
import { useFramed } from './embedded';

/** The brand's logo or initial, or else a postage stamp with a tick. */
export function Mark({ name, logoUrl }: Pick<Brand, 'name' | 'logoUrl'>): ReactNode {
  if (logoUrl) return <img src={logoUrl} alt="" className="h-6 max-w-24 shrink-0 object-contain" />;
  if (name !== OWN_NAME) {
    return (
      <span aria-hidden className="grid size-6 shrink-0 place-items-center rounded-md bg-accent text-sm text-on-accent">
        {initialOf(name)}
      </span>
    );
  }
  return (
    <svg viewBox="0 0 24 24" aria-hidden className="size-6" strokeLinecap="round" strokeLinejoin="round">
      <rect
        x="3"
        y="3"
        width="18"
        height="18"
        strokeWidth="4"
        strokeDasharray="0 6"
        className="fill-accent stroke-accent"
      />
      <path d="m7.5 12.5 3 3 6-7" strokeWidth="2.2" className="fill-none stroke-on-accent" />
    </svg>
  );
}

/** It leads to the viewer's applications, which a frame does not show. */
export function Logo(): ReactNode {
  const brand = useBrand();
  const className = 'flex min-w-0 items-center gap-2 rounded-sm text-base font-semibold tracking-tight';
  const content = (
    <>
      <Mark {...brand} />
      <span className="truncate">{brand.name}</span>
    </>
  );
  return useFramed() ? (
    <div className={className}>{content}</div>
  ) : (
    <Link href="/" className={className}>
      {content}
    </Link>
  );
}
