'use client';

import { Hash, Mail, MessagesSquare, Pencil, Send, Trash2 } from 'lucide-react';
import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import type { AlertChannelOut } from '@/api/schemas/alert-channel';
import { useBrandForViewer } from '@/components/branding/use-brand';
import { useAction } from '@/components/data/action';
import { Badge } from '@/components/ui/badge';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { Confirm } from '@/components/ui/confirm';
import { RelativeTime } from '@/components/ui/time';
import { TONES } from '@/components/ui/tone';
import { TRIGGERS } from '@/policy/alerts/facts';
import { deleteChannel, type Owner, testChannel } from './channel-calls';
import { ChannelDialog } from './channel-dialog';

const ICONS = { telegram: Send, slack: Hash, discord: MessagesSquare, email: Mail };
const STATE_TONES = { untested: 'neutral', working: 'good', failing: 'warn', refused: 'bad' } as const;

interface RowProps {
  channel: AlertChannelOut;
  owner: Owner;
}

function Actions({ channel, owner }: RowProps): ReactNode {
  const t = useTranslations('alerts.channels');
  const brand = useBrandForViewer();
  const ui = useTranslations('ui');
  const test = useAction((api) => testChannel(api, owner, channel.id), {
    done: ({ succeeded, cause, error }) =>
      succeeded
        ? t('testSent')
        : [t('testFailed', { why: cause ? t(`faults.${cause}`, { brand }) : (error ?? '') }), 'bad'],
  });
  return (
    <div className="ml-auto flex items-center gap-1">
      <Button size="sm" busy={test.busy} onClick={() => test.run()}>
        {t('test')}
      </Button>
      <ChannelDialog
        owner={owner}
        channel={channel}
        trigger={<Button size="sm" variant="ghost" icon={Pencil} aria-label={ui('edit')} />}
      />
      <Confirm
        trigger={<Button size="sm" variant="ghost" icon={Trash2} aria-label={ui('delete')} />}
        title={t('deleteTitle')}
        description={t('deleteHint', { destination: channel.name || channel.destination })}
        action={ui('delete')}
        onConfirm={(api) => deleteChannel(api, owner, channel.id)}
        done={t('deleted')}
      />
    </div>
  );
}

export function ChannelRow({ channel, owner, canWrite }: RowProps & { canWrite: boolean }): ReactNode {
  const t = useTranslations('alerts.channels');
  const brand = useBrandForViewer();
  const { kind, name, lastError, lastErrorCause, lastSentAt, nextTextAt } = channel;
  const Icon = ICONS[kind];
  const state = channel.tested ? channel.state : 'untested';
  const tone = STATE_TONES[state];
  const chosen = TRIGGERS.filter((trigger) => channel.triggers.includes(trigger));
  return (
    <li className="grid grid-cols-1 gap-3 p-4">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
        <div className="flex min-w-0 grow basis-64 items-start gap-3">
          <span className="grid size-9 shrink-0 place-items-center rounded-md border bg-sunken text-muted">
            <Icon />
          </span>
          <div className="min-w-0 space-y-0.5">
            <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
              {name && <span className="font-medium wrap-anywhere">{name}</span>}
              <span className={name ? 'text-muted' : 'font-medium'}>{t(`kinds.${kind}`)}</span>
              <span className="font-mono text-xs wrap-anywhere text-muted">{channel.destination}</span>
              <Badge tone={tone} icon={TONES[tone].icon}>
                {t(`states.${state}`)}
              </Badge>
            </div>
            <p className="text-xs text-muted">
              {t(`languages.${channel.language}`)}
              {' · '}
              {chosen.length === TRIGGERS.length
                ? t('everyTrigger')
                : chosen.map((trigger) => t(`triggers.${trigger}.name`)).join(', ')}
              {lastSentAt && channel.tested && (
                <> · {t.rich('lastSent', { time: () => <RelativeTime at={lastSentAt} /> })}</>
              )}
              {nextTextAt && <> · {t.rich('nextText', { time: () => <RelativeTime at={nextTextAt} /> })}</>}
            </p>
          </div>
        </div>
        {canWrite && <Actions channel={channel} owner={owner} />}
      </div>
      {lastError && (
        <Banner tone={tone} title={t(state === 'refused' ? 'refused' : 'failing')}>
          {lastErrorCause ? (
            <p>{t(`faults.${lastErrorCause}`, { brand })}</p>
          ) : (
            <p className="font-mono text-xs">{lastError}</p>
          )}
          {state === 'refused' && <p>{t(`mend.${kind}`)}</p>}
        </Banner>
      )}
    </li>
  );
}
