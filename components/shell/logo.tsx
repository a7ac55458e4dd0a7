import Link from 'next/link';
import type { ReactNode } from 'react';

/** A postage stamp with a tick. */
export function Logo(): ReactNode {
  return (
    <Link href="/" className="flex items-center gap-2 rounded-sm text-base font-semibold tracking-tight">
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
      Teslim
    </Link>
  );
}
