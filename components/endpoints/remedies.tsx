'use client';

import { History, Play, Power, Zap } from 'lucide-react';
import { useTranslations } from 'next-intl';
import { useParams } from 'next/navigation';
import type { ComponentProps, ReactNode } from 'react';
import type { EndpointOut } from '@/api/schemas/endpoint';
import type { Client } from '@/client/client';
import { useAction } from '@/components/data/action';
import { useApp } from '@/components/data/use-viewer';
import { Button } from '@/components/ui/button';
import type { Tone } from '@/components/ui/tone';
import type { Texts } from '@/text/portal';
import type { CurrentEndpoint } from './use-endpoint';

type Said = [keyof Texts['endpoints']['remedies']['done'], Tone];
type Params = CurrentEndpoint['params'];

function saidOf({ health: { state, confirmed } }: EndpointOut): Said {
  if (state === 'healthy') return confirmed ? ['receiving', 'good'] : ['unconfirmed', 'neutral'];
  return [state === 'half-open' ? 'open' : state, 'warn'];
}

/** Each makes its call, and tells from the answer what came of it. */
const REMEDIES = {
  activate: {
    icon: Power,
    call: async (api, params) => saidOf(await api('POST /app/{app_id}/endpoint/{endpoint_id}/activate', { params })),
  },
  resume: {
    icon: Play,
    call: async (api, params) =>
      saidOf(await api('PATCH /app/{app_id}/endpoint/{endpoint_id}', { params, body: { paused: false } })),
  },
  sendNow: {
    icon: Zap,
    async call(api, params) {
      const { count, more, waitingFor } = await api('POST /app/{app_id}/endpoint/{endpoint_id}/retry-now', { params });
      if (waitingFor === 'hold') return ['held', 'warn'];
      if (waitingFor) return [waitingFor === 'pause' ? 'paused' : 'probing', 'warn'];
      return count > 0 || more ? ['hastened', 'good'] : ['noneWaiting', 'neutral'];
    },
  },
  recover: {
    icon: History,
    async call(api, params) {
      const { status, data } = await api('POST /app/{app_id}/endpoint/{endpoint_id}/recover', { params, body: {} });
      return status === 'finished' && data.total === 0 ? ['noneMissed', 'neutral'] : ['recovering', 'good'];
    },
  },
} satisfies Record<string, { icon: unknown; call: (api: Client, params: Params) => Promise<Said> }>;

interface RemedyProps extends Pick<ComponentProps<typeof Button>, 'variant' | 'size'> {
  name: keyof typeof REMEDIES;
  /** By default, those of the endpoint whose page this is. */
  params?: Params;
}

/** A button that mends an endpoint in one click. */
export function Remedy({ name, params, variant = 'primary', size }: RemedyProps): ReactNode {
  const t = useTranslations('endpoints.remedies');
  const own = { ...useApp().params, endpoint_id: useParams<{ endpoint: string }>().endpoint };
  const { icon, call } = REMEDIES[name];
  const remedy = useAction((api): Promise<Said> => call(api, params ?? own), {
    done: ([said, tone]) => [t(`done.${said}`), tone],
  });
  return (
    <Button variant={variant} size={size} icon={icon} busy={remedy.busy} onClick={() => remedy.run()}>
      {t(`${name}.action`)}
    </Button>
  );
}
