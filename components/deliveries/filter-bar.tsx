'use client';

import { TextSearch, X } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { type ReactNode, useId, useState } from 'react';
import type { DeliveryOut } from '@/api/schemas/delivery';
import { endpointName } from '@/components/endpoints/name';
import { useEndpoints } from '@/components/endpoints/use-endpoints';
import { useEventTypeNames } from '@/components/endpoints/use-event-type-names';
import { Button } from '@/components/ui/button';
import { Input, Select } from '@/components/ui/fields';
import { SearchBox, useTyping } from '@/components/ui/search-box';
import { RESULT_PATTERN } from '@/policy/filter';
import { CAUSES } from '@/policy/outcome';
import { MISSED, partsOf, useDeliveryFilter } from './filter';
import { STATUS_LOOKS, useResultName } from './status';
import { TimeFilter, usePeriodName } from './time-filter';

const STATUSES = Object.keys(STATUS_LOOKS) as DeliveryOut['status'][];
const CLASSES = ['2xx', '3xx', '4xx', '5xx'];

type Options = [value: string, label: string][];

/** `rows` add their own types and codes to the suggestions, since neither has to be in any catalog. */
export function FilterBar({ rows, byEndpoint }: { rows: DeliveryOut[]; byEndpoint: boolean }): ReactNode {
  const t = useTranslations('deliveries');
  const filter = useDeliveryFilter();
  const resultName = useResultName();
  const types = [...useEventTypeNames(), ...rows.map((row) => row.eventType)].sort();
  const codes = rows.flatMap((row) => (row.lastStatusCode ? String(row.lastStatusCode) : [])).sort();
  const endpoints = useEndpoints(byEndpoint);
  const statuses: Options = STATUSES.map((status) => [status, t(`statuses.${status}`)]);

  return (
    <div role="search" className="flex flex-wrap gap-2 border-b p-3">
      <SearchBox
        label={t('search')}
        value={filter.values.q}
        onSearch={(q) => filter.change({ q })}
        className="grow basis-60"
      />
      <Choice name="status" options={[...statuses, [MISSED, t('filters.missed')]]} />
      <Typed name="type" options={types.map((type) => [type, type])} />
      <Typed
        name="code"
        options={[...CLASSES, ...codes, ...CAUSES].map((code) => [code, resultName(code)])}
        mistakeIn={(text) =>
          !partsOf(text.toLowerCase()).every((part) => RESULT_PATTERN.test(part)) && t('filters.notCode')
        }
      />
      {byEndpoint && <Choice name="endpoint" options={endpoints.map((each) => [each.id, endpointName(each)])} />}
      <TimeFilter />
      <ResponseFilter />
      {filter.active && <Button variant="ghost" icon={X} aria-label={t('filters.reset')} onClick={filter.clear} />}
      <AttemptFilter />
    </div>
  );
}

function Choice({ name, options }: { name: 'status' | 'endpoint'; options: Options }): ReactNode {
  const t = useTranslations('deliveries.filters');
  const { values, change } = useDeliveryFilter();
  const labels = new Map([['', t(`${name}.any`)], ...options]);
  // A link may hold a value that is not on offer, such as several at once.
  const parts = partsOf(values[name]).map((part) => labels.get(part) ?? part);
  if (!labels.has(values[name])) labels.set(values[name], parts.join(', '));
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

interface TypedProps {
  name: 'type' | 'code';
  options: Options;
  mistakeIn?: (text: string) => string | false;
}

/** Suggests its options, and takes any other value too. */
function Typed({ name, options, mistakeIn }: TypedProps): ReactNode {
  const t = useTranslations('deliveries.filters');
  const id = useId();
  const { values, change } = useDeliveryFilter();
  const { text, setText, paused } = useTyping(values[name], (typed) => mistakeIn?.(typed) || change({ [name]: typed }));
  const mistake = paused && mistakeIn?.(text);
  return (
    <>
      <Input
        list={`${id}-options`}
        autoComplete="off"
        aria-label={t(`${name}.label`)}
        aria-invalid={Boolean(mistake)}
        aria-describedby={mistake ? `${id}-mistake` : undefined}
        placeholder={t(`${name}.any`)}
        value={text}
        onChange={(event) => setText(event.target.value)}
        className="w-33 max-sm:grow"
      />
      <datalist id={`${id}-options`}>
        {[...new Map(options)].map(([value, label]) => (
          <option key={value} value={value} label={label === value ? undefined : label} />
        ))}
      </datalist>
      {mistake && (
        <p id={`${id}-mistake`} role="alert" className="order-last w-full text-xs text-bad">
          {mistake}
        </p>
      )}
    </>
  );
}

/** A button until it is used. */
function ResponseFilter(): ReactNode {
  const t = useTranslations('deliveries.filters');
  const { values, change } = useDeliveryFilter();
  const [asked, setAsked] = useState(false);
  // A box that a link has filled stays when it is emptied.
  const [shown, setShown] = useState(false);
  if (values.response && !shown) setShown(true);
  if (!asked && !shown) return <Button icon={TextSearch} aria-label={t('response')} onClick={() => setAsked(true)} />;
  return (
    <div className="flex grow basis-72 items-center gap-2">
      <span aria-hidden className="shrink-0 text-muted">
        {t('inResponses')}
      </span>
      <SearchBox
        label={t('response')}
        value={values.response}
        onSearch={(response) => change({ response })}
        autoFocus={asked}
        className="min-w-0 grow"
      />
    </div>
  );
}

/** What a click on a chart has asked for. */
function AttemptFilter(): ReactNode {
  const t = useTranslations('deliveries.filters.attempt');
  const [resultName, periodName] = [useResultName(), usePeriodName()];
  const { values, change } = useDeliveryFilter();
  const { attempt, attemptAfter, attemptBefore } = values;
  if (!attempt && !attemptAfter && !attemptBefore) return null;
  const period = periodName(attemptAfter, attemptBefore);
  return (
    <div className="w-full">
      <p className="inline-flex items-center gap-1 rounded-md bg-accent-soft pl-2.5 text-xs">
        {attempt ? t('withResult', { result: resultName(attempt), period }) : t('any', { period })}
        <Button
          variant="ghost"
          size="sm"
          icon={X}
          aria-label={t('remove')}
          onClick={() => change({ attempt: '', attemptAfter: '', attemptBefore: '' })}
        />
      </p>
    </div>
  );
}
