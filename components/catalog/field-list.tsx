'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Markdown } from './markdown';
import type { fieldsOf, SchemaField } from './schema-fields';

// More than this many, and each top field's own are folded away.
const MOST_UNFOLDED = 40;

type Group = { field: SchemaField; inner: SchemaField[] };

function groupsOf(fields: SchemaField[]): Group[] {
  const groups: Group[] = [];
  for (const field of fields) {
    const last = groups.at(-1);
    const isInner = last && ['.', '['].some((next) => field.path.startsWith(last.field.path + next));
    if (isInner && fields.length > MOST_UNFOLDED) last.inner.push(field);
    else groups.push({ field, inner: [] });
  }
  return groups;
}

function Row({ field: { path, type, required, description }, inner }: Group): ReactNode {
  const t = useTranslations('catalog');
  return (
    <li className="px-3 py-2 wrap-anywhere">
      <p className="flex flex-wrap gap-x-3 text-xs leading-5 text-muted">
        <span className="font-mono font-medium text-ink">{path}</span>
        <span className="font-mono">{type}</span>
        {!required && t('optional')}
      </p>
      {description && (
        <div className="text-muted">
          <Markdown text={description} />
        </div>
      )}
      {inner.length > 0 && (
        <details className="mt-1">
          <summary className="w-fit cursor-pointer rounded-sm text-xs leading-6 font-medium">
            {t('innerFields', { count: inner.length, name: path })}
          </summary>
          <ul className="mt-1 divide-y rounded-md border">
            {inner.map((field, index) => (
              <Row key={index} field={field} inner={[]} />
            ))}
          </ul>
        </details>
      )}
    </li>
  );
}

export function FieldList({ fields, cut }: ReturnType<typeof fieldsOf>): ReactNode {
  const t = useTranslations('catalog');
  return (
    <ul className="divide-y rounded-md border">
      {groupsOf(fields).map((group, index) => (
        <Row key={index} {...group} />
      ))}
      {cut && <li className="px-3 py-2 text-muted">{t('moreFields')}</li>}
    </ul>
  );
}
