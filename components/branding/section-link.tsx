'use client';

import Link from 'next/link';
import type { ReactNode } from 'react';
import { sectionOfPage } from '@/policy/sections';
import { useIsOpen } from './use-brand';

interface SectionLinkProps {
  href: string;
  className?: string;
  children: ReactNode;
}

/** A link within a sentence, which is only its words where it would lead to a hidden section. */
export function SectionLink({ href, className = 'link', children }: SectionLinkProps): ReactNode {
  if (!useIsOpen()(sectionOfPage(href))) return children;
  return (
    <Link href={href} prefetch={false} className={className}>
      {children}
    </Link>
  );
}
