'use client';

import { useTranslations } from 'next-intl';
import { type ReactNode, useMemo, useState } from 'react';
import type { PublicEventTypeOut } from '@/api/schemas/catalog';
import type { EventTypeOut } from '@/api/schemas/event-type';
import { useReadText } from '@/components/data/read';
import { Badge } from '@/components/ui/badge';
import { Card } from '@/components/ui/card';
import { Fact, Facts } from '@/components/ui/facts';
import { JsonBlock } from '@/components/ui/json-block';
import { Loaded } from '@/components/ui/states';
import { Segmented } from '@/components/ui/tabs';
import { examplesIn, memberTexts, newestVersion } from '@/policy/event-schemas';
import { FieldList } from './field-list';
import { Markdown } from './markdown';
import { fieldsOf } from './schema-fields';
import type { Example } from './send-example';

/** An event type, with the text of each version of its schema. */
export type StoredType = { type: EventTypeOut; versions: Map<string, string> };

/** The public page is shown less of a type. */
export type ShownType = PublicEventTypeOut & Partial<EventTypeOut>;

export interface CardSlots {
  actionsFor?: (stored: StoredType) => ReactNode;
  underExample?: (example: Example) => ReactNode;
}

export function EventTypeStatus({ type }: { type: ShownType }): ReactNode {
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

export function EventTypeCard({
  name,
  isPublic,
  ...slots
}: CardSlots & { name: string; isPublic: boolean }): ReactNode {
  // A schema may have a megabyte, so it is polled only where it can be edited.
  const query = useReadText(isPublic ? '/catalog/event-type/{event_type_name}' : '/event-type/{event_type_name}', {
    params: { event_type_name: name },
    live: Boolean(slots.actionsFor),
  });
  if (query.data) return <Described type={query.data.answer} text={query.data.text} {...slots} />;
  return (
    <Card flush>
      <Loaded query={query}>{() => null}</Loaded>
    </Card>
  );
}

function Described({ type, text, actionsFor, underExample }: CardSlots & { type: ShownType; text: string }): ReactNode {
  const { priority = 'normal', validation = 'off', highlights = [] } = type;
  const t = useTranslations('catalog');
  const [picked, setPicked] = useState('');
  const versions = useMemo(() => memberTexts(memberTexts(text).get('schemas')), [text]);
  const version = versions.has(picked) ? picked : (newestVersion(versions) ?? '');
  const schema = versions.get(version) ?? '';
  const { examples, listing, hasSchema } = useMemo(
    () => ({
      examples: examplesIn(schema),
      listing: fieldsOf(schema),
      hasSchema: [...memberTexts(schema).keys()].some((keyword) => keyword !== 'examples'),
    }),
    [schema],
  );

  const title = (
    <span className="flex flex-wrap items-center gap-2">
      <span className="font-mono">{type.name}</span>
      <EventTypeStatus type={type} />
      {priority !== 'normal' && <Badge>{t(`priority.badges.${priority}`)}</Badge>}
      {validation !== 'off' && <Badge>{t(`validation.badges.${validation}`)}</Badge>}
    </span>
  );
  return (
    <Card title={title} actions={actionsFor?.({ type: type as EventTypeOut, versions })}>
      <div className="grid grid-cols-1 gap-5">
        {type.description && <Markdown text={type.description} />}
        {priority !== 'normal' && <p className="text-muted">{t(`priority.hints.${priority}`)}</p>}
        {versions.size > 1 && (
          <Segmented
            label={t('version')}
            value={version}
            onChange={setPicked}
            options={[...versions.keys()].map((value) => ({ value, label: `${t('version')} ${value}` }))}
          />
        )}
        {listing.fields.length > 0 && (
          <Section title={t('fields')}>
            <FieldList {...listing} />
          </Section>
        )}
        {examples.length > 0 && (
          <Section title={t('examples', { count: examples.length })}>
            {examples.map((example, index) => (
              <div key={index} className="grid grid-cols-1 gap-2">
                <JsonBlock label={t('exampleNumber', { number: index + 1 })} text={example} />
                {underExample?.({ eventType: type.name, text: example })}
              </div>
            ))}
          </Section>
        )}
        {highlights.length > 0 && (
          <Section title={t('highlights')}>
            <p className="-mt-1.5 text-xs text-muted">{t('highlightsHint')}</p>
            <Facts>
              {highlights.map(({ label, pointer }, index) => (
                <Fact key={index} label={label}>
                  <span className="font-mono text-xs">{pointer}</span>
                </Fact>
              ))}
            </Facts>
          </Section>
        )}
        {hasSchema && (
          <details open={listing.fields.length === 0}>
            <summary className="w-fit cursor-pointer rounded-sm font-medium">{t('schema')}</summary>
            <div className="mt-2">
              <JsonBlock label={t('schema')} text={schema} />
            </div>
          </details>
        )}
        {!hasSchema && examples.length === 0 && <p className="text-muted">{t('noSchema')}</p>}
      </div>
    </Card>
  );
}
