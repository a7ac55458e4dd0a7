'use client';

import { Repeat } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { type ReactNode, useState } from 'react';
import { useEdit } from '@/components/data/edit';
import { useRead } from '@/components/data/read';
import { serverNow } from '@/components/data/server-clock';
import { timeOrNothing } from '@/components/deliveries/filter';
import { wallClock } from '@/components/deliveries/time-filter';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Field, Input, Select } from '@/components/ui/fields';
import { Form, FormError, Submit } from '@/components/ui/form';
import { useCountValues } from '@/components/ui/numbers';
import { Loaded } from '@/components/ui/states';
import { DAY_MS } from '@/policy/time';
import { useEndpoint } from './use-endpoint';
import { useEventTypeNames } from './use-event-type-names';

const KINDS = ['replay-missing', 'bulk-replay'] as const;
const MOST_COUNTED = 20_000;

type Asked = { kind: (typeof KINDS)[number]; since: string; until?: string; eventTypes?: string[] };

/** Sends a period's messages, after saying how many that is. */
export function ReplayDialog(): ReactNode {
  const t = useTranslations('endpoints.recovery.replay');
  return (
    <Dialog
      title={t('title')}
      description={t('description')}
      trigger={
        <Button size="sm" variant="ghost" icon={Repeat}>
          {t('open')}
        </Button>
      }
    >
      {(close) => <ReplayChoices close={close} />}
    </Dialog>
  );
}

function ReplayChoices({ close }: { close: () => void }): ReactNode {
  const t = useTranslations('endpoints.recovery.replay');
  const types = useEventTypeNames();
  const [kind, setKind] = useState<Asked['kind']>('replay-missing');
  const [from, setFrom] = useState(() => wallClock(new Date(serverNow() - DAY_MS).toISOString()));
  const [to, setTo] = useState('');
  const [type, setType] = useState('');
  const [since, until] = [timeOrNothing(from), timeOrNothing(to) || undefined];
  const eventTypes = kind === 'bulk-replay' && type ? [type] : undefined;
  const backwards = Date.parse(since) >= (until ? Date.parse(until) : Infinity);
  const asked = { kind, since, until, eventTypes };
  return (
    <div className="grid grid-cols-1 gap-4">
      <Field label={t('kind')} hint={t(`hints.${kind}`)}>
        <Select value={kind} onChange={({ target }) => setKind(target.value as Asked['kind'])}>
          {KINDS.map((each) => (
            <option key={each} value={each}>
              {t(`kinds.${each}`)}
            </option>
          ))}
        </Select>
      </Field>
      <div className="grid grid-cols-1 items-start gap-3 sm:grid-cols-2">
        <Field label={t('from')} error={since ? undefined : t('needsStart')}>
          <Input type="datetime-local" value={from} onChange={({ target }) => setFrom(target.value)} />
        </Field>
        <Field label={t('to')} hint={t('toHint')} error={backwards ? t('backwards') : undefined}>
          <Input type="datetime-local" value={to} onChange={({ target }) => setTo(target.value)} />
        </Field>
      </div>
      {kind === 'bulk-replay' && types.length > 0 && (
        <Field label={t('type')}>
          <Select value={type} onChange={({ target }) => setType(target.value)}>
            <option value="">{t('anyType')}</option>
            {types.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </Select>
        </Field>
      )}
      {since && !backwards && <CountedReplay key={JSON.stringify(asked)} asked={asked} close={close} />}
    </div>
  );
}

/** It sends only what it has counted: nothing that is published while the dialog is open. */
function CountedReplay({ asked, close }: { asked: Asked; close: () => void }): ReactNode {
  const t = useTranslations('endpoints.recovery');
  const countValues = useCountValues();
  const { endpoint, params } = useEndpoint();
  const { kind, since, until, eventTypes } = asked;
  const count = useRead('/app/{app_id}/endpoint/{endpoint_id}/replayable', {
    params,
    query: { kind, since, until, event_types: eventTypes, up_to: MOST_COUNTED },
    fresh: true,
  });
  const period = { since, until: count.data?.until };
  const edit = useEdit({
    values: {},
    send: (api) =>
      kind === 'bulk-replay'
        ? api('POST /app/{app_id}/endpoint/{endpoint_id}/bulk-replay', { params, body: { ...period, eventTypes } })
        : api('POST /app/{app_id}/endpoint/{endpoint_id}/replay-missing', { params, body: period }),
    onDone: close,
  });
  return (
    <Loaded query={count}>
      {({ replayable, unwanted }) => (
        <Form edit={edit}>
          <Banner
            role="status"
            tone={replayable.count > 0 ? 'accent' : 'neutral'}
            title={t('dialog.count', countValues(replayable))}
          >
            {unwanted.count > 0 && <p>{t('replay.unwanted', countValues(unwanted))}</p>}
            {endpoint.ordered && replayable.count > 1 && <p>{t('dialog.ordered')}</p>}
            {replayable.count > 0 && <p>{t('replay.ids')}</p>}
          </Banner>
          <FormError />
          <DialogActions>
            <Submit disabled={replayable.count === 0 && replayable.exact}>{t('replay.start')}</Submit>
          </DialogActions>
        </Form>
      )}
    </Loaded>
  );
}
