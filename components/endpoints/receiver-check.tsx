'use client';

import { CircleCheck, CircleDashed, CircleX, ListChecks } from 'lucide-react';
import { useTranslations } from 'next-intl';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { EndpointOut } from '@/api/schemas/endpoint';
import type { ReceiverCheckOut } from '@/api/schemas/receiver-check';
import { useIsOpen } from '@/components/branding/use-brand';
import { useAction } from '@/components/data/action';
import { serverNow } from '@/components/data/server-clock';
import { useApp } from '@/components/data/use-viewer';
import { Diagnosis } from '@/components/deliveries/diagnosis';
import { useResultName } from '@/components/deliveries/status';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { RelativeTime, useDuration } from '@/components/ui/time';
import { useEndpoint } from './use-endpoint';

type Check = ReceiverCheckOut['checks'][number];

const LOOKS = {
  passed: { tone: 'good', icon: CircleCheck },
  failed: { tone: 'bad', icon: CircleX },
  open: { tone: 'neutral', icon: CircleDashed },
} as const;

function CheckRow({ check, policy }: { check: Check; policy: string }): ReactNode {
  const t = useTranslations('receiver.check');
  const [duration, resultName] = [useDuration(), useResultName()];
  const { name, reason, statusCode, error, errorDetail, durationMs } = check;
  const state = reason === null ? 'passed' : reason === 'not-tried' || reason === 'unproven' ? 'open' : 'failed';
  const result = String(statusCode ?? error);
  // Where even an ordinary message fails, the diagnosis of its status or error says more than the advice can.
  const diagnosed =
    name === 'accepts-exact-bytes' && (reason === 'no-answer' || reason === 'not-accepted' || errorDetail !== null);
  return (
    <li className="space-y-1.5 py-2.5">
      <div className="flex items-center gap-3">
        <span className="grow font-medium">{t(`names.${name}`)}</span>
        {durationMs !== null && (
          <span className="shrink-0 text-xs text-muted">
            {name === 'answers-in-time' ? duration(durationMs) : resultName(result)}
          </span>
        )}
        <Badge {...LOOKS[state]}>{t(`states.${state}`)}</Badge>
      </div>
      {diagnosed ? (
        <Diagnosis failure={{ result, detail: errorDetail }} policy={policy} />
      ) : (
        reason && <p className="text-muted">{t(`advice.${reason}`)}</p>
      )}
    </li>
  );
}

/** The button that runs the check, and its result. Its children stand beside the button. */
export function ReceiverCheck({ endpoint, children }: { endpoint: EndpointOut; children?: ReactNode }): ReactNode {
  const t = useTranslations('receiver.check');
  const { app, params } = useApp();
  const check = useAction(async (api) => {
    const answer = await api('POST /app/{app_id}/endpoint/{endpoint_id}/check', {
      params: { ...params, endpoint_id: endpoint.id },
      body: {},
    });
    return { ...answer, at: serverNow() };
  });
  const { answer } = check;
  return (
    <div className="grid grid-cols-1 gap-3">
      <div className="flex flex-wrap items-center gap-3">
        <Button variant="primary" icon={ListChecks} busy={check.busy} onClick={() => check.run()}>
          {t(answer ? 'again' : 'run')}
        </Button>
        {children}
      </div>
      <div role="status" className="empty:hidden">
        {answer && (
          <>
            <p className="border-b pb-2.5">
              <span className="font-semibold">
                {t('summary', { passed: answer.checks.filter(({ passed }) => passed).length })}
              </span>{' '}
              <span className="text-muted">
                · <RelativeTime at={answer.at} />
              </span>
            </p>
            <ul className="divide-y">
              {answer.checks.map((each) => (
                <CheckRow key={each.name} check={each} policy={endpoint.policy ?? app.policy} />
              ))}
            </ul>
          </>
        )}
      </div>
    </div>
  );
}

export function CheckDialog(): ReactNode {
  const isOpen = useIsOpen();
  const t = useTranslations('receiver.check');
  const { path } = useApp();
  const { endpoint } = useEndpoint();
  return (
    <Dialog
      wide
      title={t('action')}
      description={t('description')}
      trigger={<Button icon={ListChecks}>{t('action')}</Button>}
    >
      <ReceiverCheck endpoint={endpoint}>
        {isOpen('guide') && (
          <Link href={`${path}/guide?endpoint=${endpoint.id}`} className="link">
            {t('recipes')}
          </Link>
        )}
      </ReceiverCheck>
    </Dialog>
  );
}
