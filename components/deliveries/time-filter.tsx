'use client';

import { CalendarClock } from 'lucide-react';
import { useFormatter, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useEdit } from '@/components/data/edit';
import { mistakeAt } from '@/components/data/error-text';
import { serverNow } from '@/components/data/server-clock';
import { Button } from '@/components/ui/button';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Form, FormError, Submit, TextField } from '@/components/ui/form';
import { yearOf } from '@/components/ui/time';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '@/policy/time';
import { timeOrNothing, useDeliveryFilter } from './filter';

const SHORTCUTS = [
  ['hour', HOUR_MS],
  ['day', DAY_MS],
  ['week', 7 * DAY_MS],
  ['any', null],
] as const;

/** The value of a `datetime-local` input, which has no zone. */
export function wallClock(time: string): string {
  if (!time) return '';
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * MINUTE_MS).toISOString().slice(0, 16);
}

/** Writes a period, either end of which may be empty. Only this year goes without saying. */
export function usePeriodName(): (after: string, before: string) => string {
  const t = useTranslations('deliveries.time');
  const format = useFormatter();
  return (after, before) => {
    const [from, to] = [new Date(after), new Date(before)];
    const year = [from, to].map((time) => (time.getTime() ? yearOf(time.getTime()) : undefined)).find(Boolean);
    const style = {
      year,
      month: 'short',
      day: 'numeric',
      hour: 'numeric',
      minute: 'numeric',
    } as const;
    if (after && before) return format.dateTimeRange(from, to, style);
    if (after) return t('since', { time: format.dateTime(from, style) });
    return before ? t('until', { time: format.dateTime(to, style) }) : t('any');
  };
}

export function TimeFilter(): ReactNode {
  const t = useTranslations('deliveries.time');
  const { after, before } = useDeliveryFilter().values;
  return (
    <Dialog
      title={t('title')}
      description={t('description')}
      trigger={
        <Button icon={CalendarClock} className="font-normal max-sm:grow">
          {usePeriodName()(after, before)}
        </Button>
      }
    >
      {(close) => <TimeForm close={close} />}
    </Dialog>
  );
}

function TimeForm({ close }: { close: () => void }): ReactNode {
  const t = useTranslations('deliveries.time');
  const { values, change } = useDeliveryFilter();
  function apply(period: { after: string; before: string }): void {
    change(period);
    close();
  }
  const edit = useEdit({
    values: { after: wallClock(values.after), before: wallClock(values.before) },
    toBody(typed) {
      const [after, before] = [timeOrNothing(typed.after), timeOrNothing(typed.before)];
      if (Date.parse(after) >= Date.parse(before)) throw mistakeAt('before', 'not-after-since');
      return { after, before };
    },
    send: (_, { body }) => Promise.resolve(body),
    onDone: apply,
    guarded: false,
  });
  return (
    <Form edit={edit}>
      <div className="flex flex-wrap gap-2">
        {SHORTCUTS.map(([name, ms]) => (
          <Button
            key={name}
            size="sm"
            onClick={() => apply({ after: ms ? new Date(serverNow() - ms).toISOString() : '', before: '' })}
          >
            {t(name)}
          </Button>
        ))}
      </div>
      <div className="grid grid-cols-1 gap-3 sm:grid-cols-2">
        <TextField type="datetime-local" name="after" label={t('from')} />
        <TextField type="datetime-local" name="before" label={t('to')} />
      </div>
      <FormError />
      <DialogActions>
        <Submit>{t('apply')}</Submit>
      </DialogActions>
    </Form>
  );
}
