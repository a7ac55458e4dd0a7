'use client';

import { Search, Undo2 } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import type { RetractionIn } from '@/api/schemas/retraction';
import { useEdit, wordsIn } from '@/components/data/edit';
import { mistakeAt } from '@/components/data/error-text';
import { timeOrNothing } from '@/components/deliveries/filter';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { Confirm } from '@/components/ui/confirm';
import { Form, FormError, Submit, SwitchField, TextField } from '@/components/ui/form';
import { Loaded } from '@/components/ui/states';
import { RETRACTIONS_PATH } from './hold-banner';
import { Outcome, Reached, useRetraction } from './outcome';

const BLANK = { eventTypes: '', tag: '', q: '', appId: '', since: '', until: '', erase: false };

function toBody({ eventTypes, tag, q, appId, since, until, erase }: typeof BLANK): RetractionIn {
  // The browser gives a time that is half filled in as none, which would widen what is taken back.
  const unfinished = [...document.querySelectorAll<HTMLInputElement>('input[type=datetime-local]')].find(
    ({ validity }) => validity.badInput,
  );
  if (unfinished) throw mistakeAt(unfinished.name, 'time-unfinished');
  return {
    eventTypes: wordsIn(eventTypes) ?? undefined,
    tag: tag.trim() || undefined,
    q: q.trim() || undefined,
    appId: appId.trim() || undefined,
    since: timeOrNothing(since) || undefined,
    until: timeOrNothing(until) || undefined,
    erase,
  };
}

const reveal = (element: HTMLElement | null): void => element?.scrollIntoView({ block: 'nearest' });

/** The button that retracts exists only beside the count of the filter as it now stands. */
export function RetractForm(): ReactNode {
  const t = useTranslations('retractions');
  const edit = useEdit({
    values: BLANK,
    toBody,
    send: async (api, { body }) => ({
      body,
      id: (await api('POST /retraction', { body: { ...body, dryRun: true } })).id,
    }),
    guarded: false,
  });
  const edited = edit.form.formState.isDirty;
  return (
    <>
      <Card title={t('form.title')} description={t('form.description')}>
        <Form edit={edit}>
          <div className="grid grid-cols-1 gap-4 sm:grid-cols-2 xl:grid-cols-3">
            <TextField name="eventTypes" label={t('filter.eventTypes')} hint={t('filter.eventTypesHint')} />
            <TextField name="tag" label={t('filter.tag')} />
            <TextField name="q" label={t('filter.text')} hint={t('filter.textHint')} />
            <TextField type="datetime-local" name="since" label={t('filter.since')} hint={t('filter.timeHint')} />
            <TextField type="datetime-local" name="until" label={t('filter.until')} />
            <TextField
              name="appId"
              label={t('filter.app')}
              hint={t('filter.appHint')}
              placeholder={t('allApplications')}
            />
          </div>
          <SwitchField name="erase" label={t('filter.erase')} hint={t('filter.eraseHint')} />
          <FormError />
          <Submit icon={Search} className="w-fit">
            {t('form.count')}
          </Submit>
        </Form>
      </Card>
      {edit.answer && !edited && (
        <div ref={reveal} className="grid scroll-mb-48 grid-cols-1 gap-5">
          <Counted {...edit.answer} />
        </div>
      )}
    </>
  );
}

function Counted({ id, body }: { id: string; body: RetractionIn }): ReactNode {
  const t = useTranslations('retractions.form');
  const router = useRouter();
  return (
    <Loaded query={useRetraction(id)}>
      {(counted) => {
        const { status, matched: count, erase, byText } = counted;
        const deed = t(erase ? 'erase' : 'retract', { count });
        // A text may be only in a response or a hook call, which are no messages.
        const retract = (count > 0 || (erase && byText)) && (
          <Confirm
            trigger={
              <Button variant="danger" icon={Undo2}>
                {deed}
              </Button>
            }
            title={deed}
            description={t(erase ? 'eraseHint' : 'retractHint')}
            action={deed}
            onConfirm={async (api) =>
              router.push(`${RETRACTIONS_PATH}/${(await api('POST /retraction', { body })).id}`)
            }
          />
        );
        return (
          <>
            {status === 'finished' && <Banner role="status" title={t('counted', { count })} actions={retract} />}
            <Outcome retraction={counted} />
            {status === 'finished' && <Reached retraction={counted} />}
          </>
        );
      }}
    </Loaded>
  );
}
