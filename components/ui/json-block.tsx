'use client';

import { type ReactNode, useMemo } from 'react';
import { CodeBlock } from './code-block';
import { indentJson, type JsonToken } from './json-tokens';

// Each token becomes an element, so a longer text is shown as it came.
const MOST_INDENTED_CHARACTERS = 100_000;

const COLOURS: Record<JsonToken['kind'], string> = {
  key: 'text-ink',
  string: 'text-good',
  literal: 'text-accent',
  layout: 'text-muted',
};

/** JSON, indented and coloured. Other text is shown as it is, and Copy always takes the original. */
export function JsonBlock({ label, text }: { label: string; text: string }): ReactNode {
  const coloured = useMemo(
    () =>
      (text.length <= MOST_INDENTED_CHARACTERS ? indentJson(text) : null)?.map((token, index) => (
        <span key={index} className={COLOURS[token.kind]}>
          {token.text}
        </span>
      )),
    [text],
  );
  return (
    <CodeBlock label={label} code={text} wrap>
      {coloured}
    </CodeBlock>
  );
}
