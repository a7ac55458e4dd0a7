'use client';

import type { ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';

function Heading({ children }: { children?: ReactNode }): ReactNode {
  return <p className="font-semibold">{children}</p>;
}

/** react-markdown empties an address that could run a script. */
function OutsideLink({ href, children }: { href?: string; children?: ReactNode }): ReactNode {
  if (!href) return children;
  return (
    <a href={href} target="_blank" rel="noreferrer" className="link underline">
      {children}
    </a>
  );
}

const COMPONENTS: Components = {
  // The page has its own outline.
  ...Object.fromEntries(['h1', 'h2', 'h3', 'h4', 'h5', 'h6'].map((tag) => [tag, Heading])),
  a: OutsideLink,
  // The portal asks no outside host for anything.
  img: ({ src, alt }) => typeof src === 'string' && <OutsideLink href={src}>{alt || src}</OutsideLink>,
  p: ({ children }) => <p className="whitespace-pre-line [&>br]:hidden">{children}</p>,
  ul: ({ children }) => <ul className="list-disc pl-5">{children}</ul>,
  ol: ({ children, start }) => (
    <ol start={start} className="list-decimal pl-5">
      {children}
    </ol>
  ),
  blockquote: ({ children }) => <blockquote className="border-l-2 pl-3 text-muted">{children}</blockquote>,
  pre: ({ children }) => <pre className="rounded-md bg-sunken p-3 whitespace-pre-wrap *:p-0">{children}</pre>,
  code: ({ children }) => <code className="rounded-sm bg-sunken px-1 text-xs">{children}</code>,
};

/** HTML in the text is shown as text. */
export function Markdown({ text }: { text: string }): ReactNode {
  return (
    <div className="space-y-2 wrap-anywhere">
      <ReactMarkdown components={COMPONENTS}>{text}</ReactMarkdown>
    </div>
  );
}
