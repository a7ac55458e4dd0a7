'use client';

import { useLocale, useTranslations } from 'next-intl';
import { type ReactNode, useState } from 'react';
import type { AlertChannelOut } from '@/api/schemas/alert-channel';
import { numberIn, useEdit } from '@/components/data/edit';
import { placeMistakes } from '@/components/data/place-mistakes';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { CheckField, Form, FormError, SelectField, Submit, TextField, useMistake } from '@/components/ui/form';
import { Segmented } from '@/components/ui/tabs';
import { TRIGGERS } from '@/policy/alerts/facts';
import { CHANNEL_KINDS, type ChannelKind } from '@/policy/alerts/pace';
import { LANGUAGES } from '@/text/translator';
import { addChannel, changeChannel, type NewChannel, type Owner } from './channel-calls';

interface ChannelProps {
  owner: Owner;
  /** The one to edit. Without it, a new one is made. */
  channel?: AlertChannelOut;
}

function DestinationFields({ kind, editing }: { kind: ChannelKind; editing: boolean }): ReactNode {
  const t = useTranslations('alerts.channels.form');
  // The server never returns a token or a webhook's URL, so an edit leaves them empty to keep them.
  const secret = (example: string): object => ({ placeholder: editing ? t('unchanged') : example, spellCheck: false });
  if (kind === 'email')
    return <TextField name="address" label={t('address')} type="email" placeholder="on-call@example.com" />;
  if (kind !== 'telegram') {
    const example = kind === 'slack' ? 'https://hooks.slack.com/services/…' : 'https://discord.com/api/webhooks/…';
    return <TextField name="url" label={t('url')} hint={t(`${kind}Hint`)} inputMode="url" {...secret(example)} />;
  }
  return (
    <>
      <TextField name="botToken" label={t('botToken')} hint={t('botTokenHint')} {...secret('123456:ABC-DEF…')} />
      <div className="grid grid-cols-1 gap-4 sm:grid-cols-2">
        <TextField name="chatId" label={t('chatId')} placeholder="-1001234567890" />
        <TextField name="threadId" label={t('threadId')} inputMode="numeric" />
      </div>
    </>
  );
}

function Triggers(): ReactNode {
  const t = useTranslations('alerts.channels');
  const mistake = useMistake('triggers');
  return (
    <fieldset>
      <legend className="mb-1.5 font-medium">{t('form.triggers')}</legend>
      <div className="grid grid-cols-1 gap-1 sm:grid-cols-2">
        {TRIGGERS.map((trigger) => (
          <CheckField key={trigger} name="triggers" value={trigger} label={t(`triggers.${trigger}.name`)} />
        ))}
      </div>
      {mistake && (
        <p role="alert" className="mt-1.5 text-xs text-bad">
          {t('form.noTrigger')}
        </p>
      )}
    </fieldset>
  );
}

function ChannelForm({ owner, channel, close }: ChannelProps & { close: () => void }): ReactNode {
  const t = useTranslations('alerts.channels');
  const ui = useTranslations('ui');
  const locale = useLocale();
  const [kind, setKind] = useState<ChannelKind>(channel?.kind ?? 'telegram');
  const edit = useEdit({
    values: {
      name: channel?.name ?? '',
      language: channel?.language ?? locale,
      triggers: TRIGGERS.filter((trigger) => channel?.triggers.includes(trigger) ?? true),
      botToken: '',
      url: '',
      chatId: channel?.destination ?? '',
      threadId: String(channel?.threadId ?? ''),
      address: channel?.destination ?? '',
    },
    toBody({ botToken, url, chatId, threadId, address, ...preferences }): NewChannel {
      if (kind === 'email') return { ...preferences, kind, address };
      if (kind !== 'telegram') return { ...preferences, kind, url: url.trim() };
      return { ...preferences, kind, botToken: botToken.trim(), chatId, threadId: numberIn({ threadId }, 'threadId') };
    },
    send: (api, edited) =>
      channel
        ? changeChannel(api, owner, channel.id, edited.changes)
        : addChannel(api, owner, edited.body).catch(placeMistakes(({ reason }) => reason === 'no-mail' && 'address')),
    done: t(channel ? 'saved' : 'added'),
    onDone: close,
  });

  function choose(next: ChannelKind): void {
    edit.form.clearErrors();
    setKind(next);
  }

  return (
    <Form edit={edit}>
      {!channel && (
        <div>
          <Segmented
            label={t('form.kind')}
            value={kind}
            onChange={choose}
            options={CHANNEL_KINDS.map((value) => ({ value, label: t(`kinds.${value}`) }))}
          />
        </div>
      )}
      <DestinationFields key={kind} kind={kind} editing={Boolean(channel)} />
      <div className="grid grid-cols-1 gap-4 sm:grid-cols-2">
        <TextField name="name" label={t('form.name')} placeholder={t('form.nameExample')} />
        <SelectField name="language" label={t('form.language')}>
          {LANGUAGES.map((language) => (
            <option key={language} value={language}>
              {t(`languages.${language}`)}
            </option>
          ))}
        </SelectField>
      </div>
      <Triggers />
      <FormError />
      <DialogActions>
        <Submit>{ui(channel ? 'save' : 'add')}</Submit>
      </DialogActions>
    </Form>
  );
}

export function ChannelDialog({ trigger, ...props }: ChannelProps & { trigger: ReactNode }): ReactNode {
  const t = useTranslations('alerts.channels');
  return (
    <Dialog trigger={trigger} title={t(props.channel ? 'edit' : 'add')}>
      {(close) => <ChannelForm {...props} close={close} />}
    </Dialog>
  );
}
