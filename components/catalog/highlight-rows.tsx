'use client';

import { Plus, X } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { EventTypeOut } from '@/api/schemas/event-type';
import { Button } from '@/components/ui/button';
import { Input } from '@/components/ui/fields';
import { highlightsOf, JSON_POINTER } from '@/policy/highlights';

type Highlight = EventTypeOut['highlights'][number];

interface HighlightRowsProps {
  highlights: Highlight[];
  onChange: (highlights: Highlight[]) => void;
  /** JSON text in which each pointer is tried as it is typed. */
  example: string;
  error?: string;
}

export function HighlightRows({ highlights, onChange, example, error }: HighlightRowsProps): ReactNode {
  const t = useTranslations('catalog');
  const ui = useTranslations('ui');

  function preview({ label, pointer }: Highlight): string | null {
    if (!example.trim() || !pointer || !JSON_POINTER.test(pointer.trim())) return null;
    const [found] = highlightsOf(example, [{ label, pointer: pointer.trim() }]);
    return found ? t('editor.inExample', { value: found.value }) : t('editor.notInExample');
  }

  return (
    <fieldset className="grid min-w-0 grid-cols-1 gap-2">
      <legend className="font-medium">{t('highlights')}</legend>
      <p className="text-xs text-muted">{t('highlightsHint')}</p>
      {highlights.map((highlight, index) => (
        <div key={index} className="grid grid-cols-[minmax(0,2fr)_minmax(0,3fr)_auto] gap-x-2 gap-y-1">
          <Input
            required
            aria-label={t('editor.label')}
            placeholder={t('editor.label')}
            value={highlight.label}
            onChange={(event) => onChange(highlights.with(index, { ...highlight, label: event.target.value }))}
          />
          <Input
            required
            aria-label={t('editor.pointer')}
            placeholder="/order/id"
            className="font-mono"
            value={highlight.pointer}
            onChange={(event) => onChange(highlights.with(index, { ...highlight, pointer: event.target.value }))}
          />
          <Button
            variant="ghost"
            icon={X}
            aria-label={ui('remove')}
            onClick={() => onChange(highlights.toSpliced(index, 1))}
          />
          <p className="col-span-2 col-start-2 truncate text-xs text-muted empty:hidden">{preview(highlight)}</p>
        </div>
      ))}
      {error && (
        <p role="alert" className="text-xs text-bad">
          {error}
        </p>
      )}
      <Button
        size="sm"
        icon={Plus}
        className="w-fit"
        onClick={() => onChange([...highlights, { label: '', pointer: '' }])}
      >
        {t('editor.addHighlight')}
      </Button>
    </fieldset>
  );
}
