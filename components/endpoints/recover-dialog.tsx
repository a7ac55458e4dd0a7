'use client';

import { History } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { MissedOut } from '@/api/schemas/recovery';
import { api } from '@/components/data/api';
import { useAction, useApi } from '@/components/data/use-api';
import { useDeliveryFilter } from '@/components/deliveries/filter';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Form, FormError } from '@/components/ui/form';
import { useCountValues } from '@/components/ui/numbers';
import { Loaded } from '@/components/ui/states';
import { useEndpoint } from './use-endpoint';

const NOTHING = { missed: { count: 0, exact: true } };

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
  const { route } = useEndpoint();
  const { values, query, active } = useDeliveryFilter();
  const listOf = (text: string): string[] | undefined => (text ? text.split(',') : undefined);
  const statuses = listOf(values.status)?.filter((status) => status !== 'pending' && status !== 'succeeded');
  const possible = statuses?.length !== 0;

  const count = useApi<MissedOut>(possible ? `${route}/missed` : null, {
    query: { ...query, endpoint_id: null, status: statuses?.join() },
  });
  const recover = useAction(
    () =>
      api('POST', `${route}/recover`, {
        since: values.after || undefined,
        until: values.before || undefined,
        q: values.q || undefined,
        statuses,
        eventTypes: listOf(values.type),
        statusCodes: listOf(values.code),
      }),
    { onDone: close, inline: true },
  );

  return (
    <Loaded query={{ ...count, data: possible ? count.data : NOTHING }}>
      {({ missed }) => (
        <Form onSubmit={() => recover.mutate()}>
          <Banner tone={missed.count > 0 ? 'accent' : 'neutral'} title={t('count', countValues(missed))}>
            <p>{t(active ? 'filtered' : 'unfiltered')}</p>
          </Banner>
          <FormError error={recover.error} />
          <DialogActions>
            <Button
              type="submit"
              variant="primary"
              disabled={missed.count === 0 && missed.exact}
              busy={recover.isPending}
            >
              {t('start')}
            </Button>
          </DialogActions>
        </Form>
      )}
    </Loaded>
  );
}
