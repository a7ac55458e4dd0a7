import clsx from 'clsx';
import type { ReactNode } from 'react';
import { CopyButton } from './copy';

interface CodeBlockProps {
  /** Names it for screen readers. */
  label: string;
  code: string;
  wrap?: boolean;
  /** What to show in place of the plain `code`, such as the same text coloured. */
  children?: ReactNode;
}

export function CodeBlock({ label, code, wrap, children }: CodeBlockProps): ReactNode {
  return (
    <div className="relative min-w-0 rounded-md border bg-canvas">
      <pre
        role="group"
        aria-label={label}
        tabIndex={0}
        className={clsx(
          'max-h-120 overflow-auto rounded-md py-2.5 pr-10 pl-3 font-mono text-xs leading-5 [font-variant-ligatures:none]',
          wrap && 'wrap-anywhere whitespace-pre-wrap',
        )}
      >
        {children ?? code}
      </pre>
      <div className="absolute top-1.5 right-1.5 flex rounded-md bg-canvas">
        <CopyButton text={code} />
      </div>
    </div>
  );
}
