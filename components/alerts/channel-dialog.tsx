'use client';

import { useLocale, useTranslations } from 'next-intl';
import { type ReactNode, useState } from 'react';
import type { AlertChannelOut } from '@/api/schemas/alert-channel';
import { api, fieldError } from '@/components/data/api';
import { useAction } from '@/components/data/use-api';
import { Button } from '@/components/ui/button';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Checkbox, Field, Input, Select } from '@/components/ui/fields';
import { Form, FormError } from '@/components/ui/form';
import { Segmented } from '@/components/ui/tabs';
import { TRIGGERS } from '@/policy/alerts/facts';
import { CHANNEL_KINDS, type ChannelKind } from '@/policy/alerts/pace';
import { LANGUAGES } from '@/text/translator';

const DESTINATION_TEXTS = ['botToken', 'chatId', 'url', 'address'];

interface ChannelProps {
  path: string;
  /** The one to edit. Without it, a new one is made. */
  channel?: AlertChannelOut;
}

function DestinationFields({
  kind,
  channel,
  error,
}: {
  kind: ChannelKind;
  channel?: AlertChannelOut;
  error: Error | null;
}): ReactNode {
  const t = useTranslations('alerts.channels.form');
  // The server never returns a token or a webhook's URL, so an edit leaves them empty to keep them.
  const secret = (example: string): object => ({
    required: !channel,
    placeholder: channel ? t('unchanged') : example,
    autoComplete: 'off',
    spellCheck: false,
  });
  if (kind === 'email') {
    return (
      <Field label={t('address')} error={fieldError(error, 'address')}>
        <Input
          name="address"
          type="email"
          required
          defaultValue={channel?.destination}
          placeholder="on-call@example.com"
        />
      </Field>
    );
  }
  if (kind !== 'telegram') {
    const example = kind === 'slack' ? 'https://hooks.slack.com/services/…' : 'https://discord.com/api/webhooks/…';
    return (
      <Field label={t('url')} hint={t(`${kind}Hint`)} error={fieldError(error, 'url')}>
        <Input name="url" inputMode="url" {...secret(example)} />
      </Field>
    );
  }
  return (
    <>
      <Field label={t('botToken')} hint={t('botTokenHint')} error={fieldError(error, 'botToken')}>
        <Input name="botToken" {...secret('123456:ABC-DEF…')} />
      </Field>
      <div className="grid grid-cols-1 gap-4 sm:grid-cols-2">
        <Field label={t('chatId')} error={fieldError(error, 'chatId')}>
          <Input name="chatId" required defaultValue={channel?.destination} placeholder="-1001234567890" />
        </Field>
        <Field label={t('threadId')} error={fieldError(error, 'threadId')}>
          <Input name="threadId" type="number" min={1} defaultValue={channel?.threadId ?? ''} />
        </Field>
      </div>
    </>
  );
}

function ChannelForm({ path, channel, close }: ChannelProps & { close: () => void }): ReactNode {
  const t = useTranslations('alerts.channels');
  const ui = useTranslations('ui');
  const locale = useLocale();
  const [kind, setKind] = useState<ChannelKind>(channel?.kind ?? 'telegram');
  const save = useAction(
    (body: object) => (channel ? api('PATCH', `${path}/${channel.id}`, body) : api('POST', path, { kind, ...body })),
    { done: t(channel ? 'saved' : 'added'), onDone: close, inline: true },
  );

  function submit(text: (name: string) => string, data: FormData): void {
    save.mutate({
      ...Object.fromEntries(DESTINATION_TEXTS.filter(text).map((name) => [name, text(name)])),
      ...(kind === 'telegram' && { threadId: Number(text('threadId')) || null }),
      language: text('language'),
      triggers: data.getAll('triggers'),
    });
  }

  function choose(next: ChannelKind): void {
    save.reset();
    setKind(next);
  }

  return (
    <Form onSubmit={submit}>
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
      <DestinationFields key={kind} kind={kind} channel={channel} error={save.error} />
      <Field label={t('form.language')}>
        <Select name="language" defaultValue={channel?.language ?? locale}>
          {LANGUAGES.map((language) => (
            <option key={language} value={language}>
              {t(`languages.${language}`)}
            </option>
          ))}
        </Select>
      </Field>
      <fieldset>
        <legend className="mb-1.5 font-medium">{t('form.triggers')}</legend>
        <div className="grid grid-cols-1 gap-1 sm:grid-cols-2">
          {TRIGGERS.map((trigger) => (
            <Checkbox
              key={trigger}
              name="triggers"
              value={trigger}
              label={t(`triggers.${trigger}.name`)}
              defaultChecked={channel?.triggers.includes(trigger) ?? true}
            />
          ))}
        </div>
        {fieldError(save.error, 'triggers') && (
          <p role="alert" className="mt-1.5 text-xs text-bad">
            {t('form.noTrigger')}
          </p>
        )}
      </fieldset>
      <FormError error={save.error} fields={[...DESTINATION_TEXTS, 'threadId', 'triggers']} />
      <DialogActions>
        <Button type="submit" variant="primary" busy={save.isPending}>
          {ui(channel ? 'save' : 'add')}
        </Button>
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
