'use client';

import { Plus, Trash2 } from 'lucide-react';
import { useLocale, useTranslations } from 'next-intl';
import { type ReactNode, useState } from 'react';
import type { Texts } from '@/text/portal';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Checkbox, Field, Input, Select, Switch } from '@/components/ui/fields';
import { type Mistake, pathOf } from '@/policy/mistakes';
import { PRESETS } from '@/policy/presets';
import { BODY_FORMATS } from '@/policy/schema';
import { portalText } from '@/text/refusals';
import { type Draft, type FieldKind, type Steps, valueAt, valueOfText, withValue } from './draft';

type Label = keyof Texts['lab']['fields'];

const NEW_RULES = {
  breaker: PRESETS.standard?.breaker,
  cap: { maxDelay: '10m', classes: [{ name: 'standard', types: ['*'], perMinute: 120 }] },
};

interface PolicyFormProps {
  draft: Draft;
  mistakes: Mistake[];
  onChange: (draft: Draft) => void;
}

/** Its inputs keep their own text, so that "0." can be typed on the way to "0.5". Remount it to show another draft. */
export function PolicyForm({ draft, mistakes, onChange }: PolicyFormProps): ReactNode {
  const t = useTranslations('lab.form');
  const labels = useTranslations('lab.fields');
  // Taking a class out moves the others up, and their inputs must then start again from the draft.
  const [removals, setRemovals] = useState(0);
  const set = (steps: Steps, value: unknown): void => onChange(withValue(draft, steps, value));

  // A rule that is switched off and on again comes back as it was typed.
  const [setAside, putAside] = useState<Record<string, unknown>>(NEW_RULES);
  const language = useLocale();

  /** A list's field takes the mistakes of its entries. */
  function errorAt(steps: Steps, kind?: FieldKind): string | undefined {
    const path = pathOf(steps);
    const mistake = mistakes.find(
      (each) => each.path === path || (kind === 'list' && each.path.startsWith(`${path}[`)),
    );
    if (!mistake) return undefined;
    const value = valueAt(draft, steps);
    if (typeof value === 'string' && (kind === 'whole' || kind === 'number')) return t(`${kind}Form`);
    const text = portalText(language, mistake.reason, mistake.params);
    const entry: unknown = Array.isArray(value) && value.find((_, index) => mistake.path === pathOf([...steps, index]));
    return typeof entry === 'string' ? `“${entry}”: ${text}` : text;
  }

  function note(steps: Steps): ReactNode {
    const error = errorAt(steps);
    return (
      error && (
        <p role="alert" className="col-span-2 text-xs text-bad">
          {error}
        </p>
      )
    );
  }

  function input(label: Label, steps: Steps, kind: FieldKind, wide = false): ReactNode {
    return (
      <Field label={labels(label)} error={errorAt(steps, kind)} className={wide ? 'col-span-2' : undefined}>
        <Input
          defaultValue={[valueAt(draft, steps) ?? []].flat().join(', ')}
          spellCheck={false}
          autoCapitalize="none"
          onChange={({ target }) => set(steps, valueOfText(kind, target.value))}
        />
      </Field>
    );
  }

  const flag = (label: Label, steps: Steps, on: unknown = true): ReactNode => (
    <div className="col-span-2">
      <Checkbox
        label={labels(label)}
        checked={valueAt(draft, steps) === on}
        onChange={({ target }) => set(steps, target.checked ? on : undefined)}
      />
      {note(steps)}
    </div>
  );

  const choice = (label: Label, steps: Steps, values: readonly Label[]): ReactNode => (
    <Field label={labels(label)} error={errorAt(steps)} className="col-span-2">
      <Select
        value={
          errorAt(steps)
            ? ''
            : String(valueAt(draft, steps) ?? values[0])
                .trim()
                .toLowerCase()
        }
        onChange={({ target }) => set(steps, target.value)}
      >
        {errorAt(steps) && <option value="" />}
        {values.map((value) => (
          <option key={value} value={value}>
            {labels(value)}
          </option>
        ))}
      </Select>
    </Field>
  );

  const has = (rule: keyof typeof NEW_RULES): boolean => valueAt(draft, [rule]) !== undefined;
  const toggle = (rule: keyof typeof NEW_RULES): ReactNode => (
    <Switch
      label={<span className="sr-only">{t(rule)}</span>}
      checked={has(rule)}
      onCheckedChange={(on) => {
        if (!on) putAside({ ...setAside, [rule]: valueAt(draft, [rule]) });
        set([rule], on ? setAside[rule] : undefined);
      }}
    />
  );
  const grid = 'grid grid-cols-2 gap-3';
  const classes = [valueAt(draft, ['cap', 'classes']) ?? []].flat();

  return (
    <>
      <Card title={t('answers')} description={t('answersHint')}>
        <div className={grid}>
          {input('success', ['success'], 'list')}
          {input('permanent', ['permanent'], 'list')}
          {input('timeout', ['timeout'], 'text')}
          {flag('deliveryControl', ['deliveryControl'])}
        </div>
      </Card>
      <Card title={t('retries')} description={t('retriesHint')}>
        <div className={grid}>
          {input('attempts', ['retry', 'attempts'], 'whole')}
          {input('first', ['retry', 'first'], 'text')}
          {input('factor', ['retry', 'factor'], 'number')}
          {input('max', ['retry', 'max'], 'text')}
          {input('waits', ['retry', 'waits'], 'list', true)}
          {input('ceiling', ['retry', 'ceiling'], 'text')}
          {input('jitter', ['retry', 'jitter'], 'number')}
          {flag('retryAfter', ['retry', 'retryAfter'])}
        </div>
      </Card>
      <Card title={t('breaker')} actions={toggle('breaker')}>
        {has('breaker') && (
          <div className={grid}>
            {input('opensAfterDead', ['breaker', 'consecutiveDead'], 'whole')}
            {input('window', ['breaker', 'window'], 'text')}
            {input('minAttempts', ['breaker', 'minAttempts'], 'whole')}
            {input('failureRate', ['breaker', 'failureRate'], 'number')}
            {input('cooldown', ['breaker', 'cooldown'], 'text')}
            {input('maxCooldown', ['breaker', 'maxCooldown'], 'text')}
            {choice('whileOpen', ['breaker', 'whileOpen'], ['hold', 'skip'])}
          </div>
        )}
      </Card>
      <Card title={t('disabling')}>
        <div className={grid}>
          {input('openFor', ['disable', 'openFor'], 'text')}
          {input('disablesAfterDead', ['disable', 'consecutiveDead'], 'whole')}
          {flag('onTime', ['disable', 'onTime'])}
          {flag('onGone', ['disable', 'onGone'])}
          {flag('testReactivates', ['disable', 'testReactivates'])}
        </div>
      </Card>
      <Card title={t('cap')} actions={toggle('cap')}>
        {has('cap') && (
          <div className={grid}>
            {input('maxDelay', ['cap', 'maxDelay'], 'text')}
            {classes.map((_, index) => (
              <div
                key={`${removals} ${index}`}
                role="group"
                aria-label={t('class', { number: index + 1 })}
                className={`${grid} col-span-2 rounded-md border p-3`}
              >
                {input('className', ['cap', 'classes', index, 'name'], 'text')}
                {input('perMinute', ['cap', 'classes', index, 'perMinute'], 'whole')}
                {input('types', ['cap', 'classes', index, 'types'], 'list', true)}
                <Button
                  size="sm"
                  variant="ghost"
                  icon={Trash2}
                  className="col-span-2 justify-self-end"
                  onClick={() => {
                    set(['cap', 'classes', index], undefined);
                    setRemovals(removals + 1);
                  }}
                >
                  {t('removeClass')}
                </Button>
              </div>
            ))}
            {note(['cap', 'classes'])}
            <Button
              size="sm"
              icon={Plus}
              className="col-span-2 justify-self-start"
              onClick={() => set(['cap', 'classes'], [...classes, {}])}
            >
              {t('addClass')}
            </Button>
          </div>
        )}
      </Card>
      <Card title={t('other')}>
        <div className={grid}>
          {input('lifecycle', ['lifecycle'], 'list', true)}
          {choice('format', ['format'], BODY_FORMATS)}
          {flag('notices', ['notices'], 'all')}
        </div>
      </Card>
    </>
  );
}
