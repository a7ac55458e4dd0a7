'use client';

import { useTranslations } from 'next-intl';
import { type ReactNode, useState } from 'react';
import type { EventTypeOut } from '@/api/schemas/event-type';
import { Badge } from '@/components/ui/badge';
import { Card } from '@/components/ui/card';
import { Fact, Facts } from '@/components/ui/facts';
import { JsonBlock } from '@/components/ui/json-block';
import { Segmented } from '@/components/ui/tabs';
import { newestVersion } from '@/policy/event-schemas';
import { fieldsOf, type SchemaField } from './schema-fields';

export function EventTypeStatus({ type }: { type: EventTypeOut }): ReactNode {
  const t = useTranslations('catalog');
  if (type.archived) return <Badge>{t('archived')}</Badge>;
  return type.deprecated && <Badge tone="warn">{t('deprecated')}</Badge>;
}

function Section({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="grid grid-cols-1 gap-2">
      <h3 className="font-medium">{title}</h3>
      {children}
    </div>
  );
}

function FieldList({ fields }: { fields: SchemaField[] }): ReactNode {
  const t = useTranslations('catalog');
  return (
    <ul className="divide-y rounded-md border">
      {fields.map(({ path, type, required, description }) => (
        <li key={path} className="px-3 py-2 wrap-anywhere">
          <p className="flex flex-wrap gap-x-3 text-xs leading-5 text-muted">
            <span className="font-mono font-medium text-ink">{path}</span>
            <span className="font-mono">{type}</span>
            {!required && t('optional')}
          </p>
          {description && <p className="text-muted">{description}</p>}
        </li>
      ))}
    </ul>
  );
}

export function EventTypeCard({ type, actions }: { type: EventTypeOut; actions?: ReactNode }): ReactNode {
  const t = useTranslations('catalog');
  const [picked, setPicked] = useState<string>();
  const versions = Object.keys(type.schemas ?? {});
  const version = picked ?? newestVersion(type.schemas) ?? '';
  const { examples: listed, ...schema } = type.schemas?.[version] ?? {};
  const examples: unknown[] = Array.isArray(listed) ? listed : [];
  const fields = fieldsOf(schema);
  const hasSchema = Object.keys(schema).length > 0;

  const title = (
    <span className="flex flex-wrap items-center gap-2">
      <span className="font-mono">{type.name}</span>
      <EventTypeStatus type={type} />
    </span>
  );
  return (
    <Card title={title} actions={actions}>
      <div className="grid grid-cols-1 gap-5">
        {type.description && <p className="wrap-anywhere whitespace-pre-line">{type.description}</p>}
        {versions.length > 1 && (
          <Segmented
            label={t('version')}
            value={version}
            onChange={setPicked}
            options={versions.map((value) => ({ value, label: `${t('version')} ${value}` }))}
          />
        )}
        {fields.length > 0 && (
          <Section title={t('fields')}>
            <FieldList fields={fields} />
          </Section>
        )}
        {examples.length > 0 && (
          <Section title={t('examples', { count: examples.length })}>
            {examples.map((example, index) => (
              <JsonBlock key={index} label={t('exampleNumber', { number: index + 1 })} text={JSON.stringify(example)} />
            ))}
          </Section>
        )}
        {type.highlights.length > 0 && (
          <Section title={t('highlights')}>
            <p className="-mt-1.5 text-xs text-muted">{t('highlightsHint')}</p>
            <Facts>
              {type.highlights.map(({ label, pointer }, index) => (
                <Fact key={index} label={label}>
                  <span className="font-mono text-xs">{pointer}</span>
                </Fact>
              ))}
            </Facts>
          </Section>
        )}
        {hasSchema && (
          <details open={fields.length === 0}>
            <summary className="w-fit cursor-pointer rounded-sm font-medium">{t('schema')}</summary>
            <div className="mt-2">
              <JsonBlock label={t('schema')} text={JSON.stringify(schema)} />
            </div>
          </details>
        )}
        {!hasSchema && examples.length === 0 && <p className="text-muted">{t('noSchema')}</p>}
      </div>
    </Card>
  );
}
