'use client';

import { History, Play, Power, Zap } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ComponentProps, ReactNode } from 'react';
import { api, type Method } from '@/components/data/api';
import { useAction } from '@/components/data/use-api';
import { Button } from '@/components/ui/button';

const REMEDIES = {
  activate: { icon: Power, call: ['POST', '/activate'] },
  resume: { icon: Play, call: ['PATCH', '', { paused: false }] },
  sendNow: { icon: Zap, call: ['POST', '/retry-now'] },
  recover: { icon: History, call: ['POST', '/recover', {}] },
} satisfies Record<string, { icon: unknown; call: [Method, string, object?] }>;

interface RemedyProps extends Pick<ComponentProps<typeof Button>, 'variant' | 'size'> {
  name: keyof typeof REMEDIES;
  /** The endpoint's path in the API. */
  route: string;
}

/** A button that mends an endpoint in one click. */
export function Remedy({ name, route, variant = 'primary', size }: RemedyProps): ReactNode {
  const t = useTranslations('endpoints.remedies');
  const [method, suffix, body]: [Method, string, object?] = REMEDIES[name].call;
  const remedy = useAction(() => api(method, route + suffix, body), { done: t(`${name}.done`) });
  return (
    <Button
      variant={variant}
      size={size}
      icon={REMEDIES[name].icon}
      busy={remedy.isPending}
      onClick={() => remedy.mutate()}
    >
      {t(`${name}.action`)}
    </Button>
  );
}
