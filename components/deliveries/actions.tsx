'use client';

import { Ban, RotateCw, Zap } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import type { DeliveryOut } from '@/api/schemas/delivery';
import { api } from '@/components/data/api';
import { useAction } from '@/components/data/use-api';
import { useApp } from '@/components/data/use-viewer';
import { Button } from '@/components/ui/button';
import { Confirm } from '@/components/ui/confirm';

function canRedeliver({ kind, status, erased }: DeliveryOut): boolean {
  return kind === 'message' && status !== 'pending' && !erased;
}

export function RedeliverInRow({ delivery }: { delivery: DeliveryOut }): ReactNode {
  const t = useTranslations('deliveries');
  const { path } = useApp();
  const redeliver = useAction(() => api('POST', `${path}/delivery/${delivery.id}/redeliver`), {
    done: t('redelivered'),
  });
  if (!canRedeliver(delivery)) return null;
  const missed = delivery.status !== 'succeeded' && !delivery.sentAgainAs;
  return (
    <Button
      size="sm"
      variant={missed ? 'secondary' : 'ghost'}
      icon={RotateCw}
      busy={redeliver.isPending}
      onClick={() => redeliver.mutate()}
    >
      <span className="max-sm:sr-only">{t('redeliver')}</span>
    </Button>
  );
}

export function DeliveryActions({ delivery }: { delivery: DeliveryOut }): ReactNode {
  const t = useTranslations('deliveries');
  const router = useRouter();
  const { path } = useApp();
  const route = `${path}/delivery/${delivery.id}`;
  const retry = useAction(() => api('POST', `${route}/retry-now`), { done: t('retried') });
  const redeliver = useAction(() => api<DeliveryOut>('POST', `${route}/redeliver`), {
    done: t('redelivered'),
    onDone: ({ id }) => router.push(`${path}/deliveries/${id}`),
  });

  if (canRedeliver(delivery)) {
    return (
      <Button
        variant={delivery.status === 'succeeded' ? 'secondary' : 'primary'}
        icon={RotateCw}
        busy={redeliver.isPending}
        onClick={() => redeliver.mutate()}
      >
        {t('redeliver')}
      </Button>
    );
  }
  if (delivery.status !== 'pending') return null;
  return (
    <>
      <Confirm
        trigger={<Button icon={Ban}>{t('giveUp.action')}</Button>}
        title={t('giveUp.title')}
        description={t('giveUp.description')}
        action={t('giveUp.action')}
        onConfirm={() => api('POST', `${route}/give-up`)}
      />
      <Button variant="primary" icon={Zap} busy={retry.isPending} onClick={() => retry.mutate()}>
        {t('retryNow')}
      </Button>
    </>
  );
}
