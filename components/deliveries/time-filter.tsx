'use client';

import { CalendarClock } from 'lucide-react';
import { useFormatter, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { serverNow } from '@/components/data/server-clock';
import { Button } from '@/components/ui/button';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Field, Input } from '@/components/ui/fields';
import { Form } from '@/components/ui/form';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '@/policy/time';
import { timeOrNothing, useDeliveryFilter } from './filter';

const SHORTCUTS = [
  ['hour', HOUR_MS],
  ['day', DAY_MS],
  ['week', 7 * DAY_MS],
  ['any', null],
] as const;

/** The value of a `datetime-local` input, which has no zone. */
function wallClock(time: string): string {
  if (!time) return '';
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * MINUTE_MS).toISOString().slice(0, 16);
}

export function TimeFilter(): ReactNode {
  const t = useTranslations('deliveries.time');
  const format = useFormatter();
  const { values, change } = useDeliveryFilter();
  const { after, before } = values;

  function label(): string {
    const style = { month: 'short', day: 'numeric', hour: 'numeric', minute: 'numeric' } as const;
    if (after && before) return format.dateTimeRange(new Date(after), new Date(before), style);
    if (after) return t('since', { time: format.dateTime(new Date(after), style) });
    return before ? t('until', { time: format.dateTime(new Date(before), style) }) : t('any');
  }

  return (
    <Dialog
      title={t('title')}
      description={t('description')}
      trigger={
        <Button icon={CalendarClock} className="font-normal max-sm:grow">
          {label()}
        </Button>
      }
    >
      {(close) => (
        <Form
          onSubmit={(text) => {
            change({ after: timeOrNothing(text('after')), before: timeOrNothing(text('before')) });
            close();
          }}
        >
          <div className="flex flex-wrap gap-2">
            {SHORTCUTS.map(([name, ms]) => (
              <Button
                key={name}
                size="sm"
                onClick={() => {
                  change({ after: ms ? new Date(serverNow() - ms).toISOString() : '', before: '' });
                  close();
                }}
              >
                {t(name)}
              </Button>
            ))}
          </div>
          <div className="grid grid-cols-1 gap-3 sm:grid-cols-2">
            <Field label={t('from')}>
              <Input type="datetime-local" name="after" defaultValue={wallClock(after)} />
            </Field>
            <Field label={t('to')}>
              <Input type="datetime-local" name="before" defaultValue={wallClock(before)} />
            </Field>
          </div>
          <DialogActions>
            <Button type="submit" variant="primary">
              {t('apply')}
            </Button>
          </DialogActions>
        </Form>
      )}
    </Dialog>
  );
}
