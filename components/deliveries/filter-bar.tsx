'use client';

import { X } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { DeliveryOut } from '@/api/schemas/delivery';
import { endpointName } from '@/components/endpoints/name';
import { useEndpoints } from '@/components/endpoints/use-endpoints';
import { useEventTypeNames } from '@/components/endpoints/use-event-type-names';
import { Button } from '@/components/ui/button';
import { Select } from '@/components/ui/fields';
import { SearchBox } from '@/components/ui/search-box';
import { CAUSES } from '@/policy/outcome';
import { type FilterValues, useDeliveryFilter } from './filter';
import { STATUS_LOOKS, useResultName } from './status';
import { TimeFilter } from './time-filter';

const STATUSES = Object.keys(STATUS_LOOKS) as DeliveryOut['status'][];
const CLASSES = ['2xx', '3xx', '4xx', '5xx'];

/** `rows` add their own types and codes to the choices, since neither has to be in any catalog. */
export function FilterBar({ rows, byEndpoint }: { rows: DeliveryOut[]; byEndpoint: boolean }): ReactNode {
  const t = useTranslations('deliveries');
  const filter = useDeliveryFilter();
  const resultName = useResultName();
  const types = [...useEventTypeNames(), ...rows.map((row) => row.eventType)].sort();
  const codes = rows.flatMap((row) => (row.lastStatusCode ? String(row.lastStatusCode) : [])).sort();
  const endpoints = useEndpoints(byEndpoint);

  return (
    <div role="search" className="flex flex-wrap gap-2 border-b p-3">
      <SearchBox
        label={t('search')}
        value={filter.values.q}
        onSearch={(q) => filter.change({ q })}
        className="grow basis-60"
      />
      <Choice name="status" options={STATUSES.map((status) => [status, t(`statuses.${status}`)])} />
      <Choice name="type" options={types.map((type) => [type, type])} />
      <Choice name="code" options={[...CLASSES, ...codes, ...CAUSES].map((code) => [code, resultName(code)])} />
      {byEndpoint && <Choice name="endpoint" options={endpoints.map((each) => [each.id, endpointName(each)])} />}
      <TimeFilter />
      {filter.active && <Button variant="ghost" icon={X} aria-label={t('filters.reset')} onClick={filter.clear} />}
    </div>
  );
}

interface ChoiceProps {
  name: Exclude<keyof FilterValues, 'q' | 'after' | 'before'>;
  options: [value: string, label: string][];
}

function Choice({ name, options }: ChoiceProps): ReactNode {
  const t = useTranslations('deliveries.filters');
  const { values, change } = useDeliveryFilter();
  const labels = new Map([['', t(`${name}.any`)], ...options]);
  // A link may hold a value that is not on offer, such as several at once.
  if (!labels.has(values[name])) labels.set(values[name], values[name]);
  return (
    <Select
      aria-label={t(`${name}.label`)}
      value={values[name]}
      onChange={(event) => change({ [name]: event.target.value })}
      className="w-33 max-sm:grow"
    >
      {[...labels].map(([value, label]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </Select>
  );
}
