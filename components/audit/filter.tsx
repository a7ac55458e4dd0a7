'use client';

import { X } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { parseAsString, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { Field, Input, Select } from '@/components/ui/fields';
import { SearchBox } from '@/components/ui/search-box';
import { useActionName } from './wording';

/** Set by a click on a value in the list. */
const PICKED = ['app_id', 'target_id', 'actor_id', 'actor_kind', 'session_id', 'ip', 'changed'] as const;
const NAMES = ['action', 'actor_name', 'from', 'to', ...PICKED] as const;

type Name = (typeof NAMES)[number];
type Values = Record<Name, string>;

const PARSERS = Object.fromEntries(NAMES.map((name) => [name, parseAsString.withDefault('')])) as Record<
  Name,
  ReturnType<typeof parseAsString.withDefault>
>;

const IN_APPLICATION = [
  'application',
  'endpoint',
  'endpoint.secret',
  'endpoint.secret.read',
  'delivery',
  'recovery',
  'message',
  'hook',
  'alert-channel',
  'member',
  'invitation',
  'token',
];
const FOR_OPERATORS = [
  'portal-link',
  'key',
  'user',
  'operator',
  'policy',
  'event-type',
  'hold',
  'retraction',
  'operational',
];

export interface Filter {
  values: Values;
  set: (values: Partial<Values> | null) => void;
  /** For the list and its exports alike. */
  query: Record<string, string>;
}

/** The start of a day in the viewer's zone, or of one `later`. */
function startOf(day: string, later = 0): string {
  const start = new Date(`${day}T00:00`);
  start.setDate(start.getDate() + later);
  return start.toJSON() ?? day;
}

export function useFilter(): Filter {
  const [values, set] = useQueryStates(PARSERS);
  const { from, to, ...same } = values;
  const query = { ...same, after: from && startOf(from), before: to && startOf(to, 1) };
  return {
    values,
    set: (some) => void set(some),
    query: Object.fromEntries(Object.entries(query).filter(([, value]) => value)),
  };
}

export function FilterBar({ values, set, operator }: Filter & { operator: boolean }): ReactNode {
  const t = useTranslations('audit.filter');
  const actionName = useActionName();
  const actions = new Set([
    ...IN_APPLICATION,
    ...(operator ? FOR_OPERATORS : []),
    ...(values.action ? [values.action] : []),
  ]);
  return (
    <div className="grid grid-cols-1 gap-3">
      <div className="grid grid-cols-2 items-end gap-3 lg:grid-cols-[minmax(0,1fr)_minmax(0,1fr)_10rem_10rem]">
        <SearchBox
          label={t('actor_name')}
          value={values.actor_name}
          onSearch={(text) => set({ actor_name: text })}
          className="max-sm:col-span-2"
        />
        <Select
          aria-label={t('action')}
          value={values.action}
          onChange={({ target }) => set({ action: target.value })}
          className="max-sm:col-span-2"
        >
          <option value="">{t('anyAction')}</option>
          {[...actions].map((action) => (
            <option key={action} value={action}>
              {actionName(action)}
            </option>
          ))}
        </Select>
        {(['from', 'to'] as const).map((name) => (
          <Field key={name} label={t(name)}>
            <Input
              type="date"
              max="9998-12-31"
              value={values[name]}
              onChange={({ target }) => set({ [name]: target.value })}
            />
          </Field>
        ))}
      </div>
      <div className="flex flex-wrap gap-2 empty:hidden">
        {PICKED.filter((name) => values[name]).map((name) => (
          <Button
            key={name}
            size="sm"
            icon={X}
            aria-label={t('remove', { name: t(name), value: values[name] })}
            onClick={() => set({ [name]: '' })}
            className="max-w-full"
          >
            <span className="truncate">
              {t(name)}: <span className="font-mono">{values[name]}</span>
            </span>
          </Button>
        ))}
      </div>
    </div>
  );
}
