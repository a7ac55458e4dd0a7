'use client';

import { History } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useEdit } from '@/components/data/edit';
import { useRead } from '@/components/data/read';
import { useDeliveryFilter } from '@/components/deliveries/filter';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Form, FormError, Submit } from '@/components/ui/form';
import { useCountValues } from '@/components/ui/numbers';
import { Loaded } from '@/components/ui/states';
import { useEndpoint } from './use-endpoint';

// Messages go on dying while the dialog is open. Those that are newer than its count are not sent.
const COUNT_LIVE_MS = 5000;
const MOST_COUNTED = 20_000;

/** Recovers what the list's filter matches, after saying how many that is. */
export function RecoverDialog(): ReactNode {
  const t = useTranslations('endpoints.recovery.dialog');
  return (
    <Dialog
      title={t('title')}
      description={t('description')}
      trigger={
        <Button size="sm" icon={History}>
          {t('open')}
        </Button>
      }
    >
      {(close) => <RecoverForm close={close} />}
    </Dialog>
  );
}

function RecoverForm({ close }: { close: () => void }): ReactNode {
  const t = useTranslations('endpoints.recovery.dialog');
  const countValues = useCountValues();
  const { endpoint, params } = useEndpoint();
  const { countQuery, recoverBody, active } = useDeliveryFilter();
  const polled = useRead('/app/{app_id}/endpoint/{endpoint_id}/missed', {
    params,
    query: countQuery,
    fresh: true,
    live: COUNT_LIVE_MS,
  });
  // Counting further costs too much to repeat.
  const isLong = polled.data?.missed.exact === false;
  const further = useRead('/app/{app_id}/endpoint/{endpoint_id}/missed', {
    params,
    query: { ...countQuery, up_to: MOST_COUNTED },
    fresh: true,
    enabled: isLong,
  });
  const count = isLong && further.data ? further : polled;
  const body = { ...recoverBody, until: count.data?.until };
  const edit = useEdit({
    values: {},
    send: (api) => api('POST /app/{app_id}/endpoint/{endpoint_id}/recover', { params, body }),
    onDone: close,
  });

  return (
    <Loaded query={count}>
      {({ missed, unwanted }) => (
        <Form edit={edit}>
          <Banner tone={missed.count > 0 ? 'accent' : 'neutral'} title={t('count', countValues(missed))}>
            {unwanted.count > 0 && <p>{t('unwanted', countValues(unwanted))}</p>}
            {endpoint.ordered && missed.count > 1 && <p>{t('ordered')}</p>}
            <p>{t(active ? 'filtered' : 'unfiltered')}</p>
          </Banner>
          <FormError />
          <DialogActions>
            <Submit disabled={missed.count === 0 && missed.exact}>{t('start')}</Submit>
          </DialogActions>
        </Form>
      )}
    </Loaded>
  );
}
