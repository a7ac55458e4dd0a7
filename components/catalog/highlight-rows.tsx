'use client';

import { Plus, X } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { type ReactNode, useId } from 'react';
import { useController, useFormContext, useWatch } from 'react-hook-form';
import { Button } from '@/components/ui/button';
import { useMistake } from '@/components/ui/form';
import { Input } from '@/components/ui/fields';
import { type Highlight, highlightsOf, JSON_POINTER } from '@/policy/highlights';

type Values = { highlights: Highlight[]; example: string };

interface RowProps {
  name: string;
  highlight: Highlight;
  onChange: (highlight: Highlight) => void;
  onRemove: () => void;
}

function Row({ name, highlight, onChange, onRemove }: RowProps): ReactNode {
  const t = useTranslations('catalog.editor');
  const ui = useTranslations('ui');
  const id = useId();
  const example = useWatch<Values, 'example'>({ name: 'example' });
  const mistakes = { label: useMistake(`${name}.label`), pointer: useMistake(`${name}.pointer`) };

  function preview(): string | null {
    const pointer = highlight.pointer.trim();
    if (!example.trim() || !pointer || !JSON_POINTER.test(pointer)) return null;
    const [found] = highlightsOf(example, [{ ...highlight, pointer }]);
    return found ? t('inExample', { value: found.value }) : t('notInExample');
  }

  const cell = (part: keyof Highlight, placeholder: string, note?: string | null): ReactNode => (
    <div className="grid grid-cols-1 content-start gap-1">
      <Input
        aria-label={t(part)}
        aria-invalid={Boolean(mistakes[part])}
        aria-describedby={id + part}
        placeholder={placeholder}
        value={highlight[part]}
        onChange={(event) => onChange({ ...highlight, [part]: event.target.value })}
      />
      {mistakes[part] ? (
        <p id={id + part} role="alert" className="text-xs text-bad">
          {mistakes[part]}
        </p>
      ) : (
        <p id={id + part} className="truncate text-xs text-muted empty:hidden">
          {note}
        </p>
      )}
    </div>
  );
  return (
    <div className="grid grid-cols-[minmax(0,2fr)_minmax(0,3fr)_auto] gap-2">
      {cell('label', t('label'))}
      {cell('pointer', '/order/id', preview())}
      <Button variant="ghost" icon={X} aria-label={ui('remove')} onClick={onRemove} />
    </div>
  );
}

/** Each pointer is tried in the form's example as it is typed. */
export function HighlightRows(): ReactNode {
  const t = useTranslations('catalog');
  const { clearErrors } = useFormContext<Values>();
  const { value: highlights, onChange } = useController<Values, 'highlights'>({ name: 'highlights' }).field;
  const mistake = useMistake('highlights');

  function remove(index: number): void {
    // They are kept by a row's number.
    clearErrors('highlights');
    onChange(highlights.toSpliced(index, 1));
  }

  return (
    <fieldset className="grid min-w-0 grid-cols-1 gap-2">
      <legend className="font-medium">{t('highlights')}</legend>
      <p className="text-xs text-muted">{t('highlightsHint')}</p>
      {highlights.map((highlight, index) => (
        <Row
          key={index}
          name={`highlights.${index}`}
          highlight={highlight}
          onChange={(changed) => onChange(highlights.with(index, changed))}
          onRemove={() => remove(index)}
        />
      ))}
      {mistake && (
        <p role="alert" className="text-xs text-bad">
          {mistake}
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
