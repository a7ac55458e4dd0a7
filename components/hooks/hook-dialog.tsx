'use client';

import { useTranslations } from 'next-intl';
import { type ReactNode, useState } from 'react';
import type { EndpointOut } from '@/api/schemas/endpoint';
import type { HookOut } from '@/api/schemas/hook';
import { api, fieldError } from '@/components/data/api';
import { useAction, useApiList } from '@/components/data/use-api';
import { useApp } from '@/components/data/use-viewer';
import { Button, ButtonLink } from '@/components/ui/button';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Field, Input, Select } from '@/components/ui/fields';
import { Form, FormError } from '@/components/ui/form';
import { Empty, Loaded } from '@/components/ui/states';

interface HookProps {
  /** The one to edit. Without it, a new one is made. */
  hook?: HookOut;
  /** Names in use, which a new hook would replace. */
  taken?: string[];
}

/** `true`, `1` and `"1"` are read as JSON, and anything else as the text itself. */
function readValue(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text || null;
  }
}

function AnswerShape({ hook, error }: { hook?: HookOut; error: Error | null }): ReactNode {
  const t = useTranslations('alerts.hooks.form');
  const allowValue = hook?.allowValue == null ? '' : JSON.stringify(hook.allowValue);
  return (
    <details open={Boolean(hook?.decisionPointer || allowValue)}>
      <summary className="cursor-pointer font-medium">{t('shape')}</summary>
      <div className="mt-3 grid grid-cols-1 gap-4 sm:grid-cols-2">
        <Field
          label={t('decisionPointer')}
          hint={t('decisionPointerHint')}
          error={fieldError(error, 'decisionPointer')}
        >
          <Input name="decisionPointer" defaultValue={hook?.decisionPointer ?? ''} placeholder="/decision" />
        </Field>
        <Field label={t('allowValue')} hint={t('allowValueHint')} error={fieldError(error, 'allowValue')}>
          <Input name="allowValue" defaultValue={allowValue} placeholder="allow" />
        </Field>
      </div>
    </details>
  );
}

function HookForm({
  hook,
  taken = [],
  endpoints,
  close,
}: HookProps & { endpoints: EndpointOut[]; close: () => void }): ReactNode {
  const t = useTranslations('alerts.hooks');
  const ui = useTranslations('ui');
  const { path } = useApp();
  const [kind, setKind] = useState(hook?.kind ?? 'gate');
  const save = useAction(
    (text: (name: string) => string) =>
      api('PUT', `${path}/hook/${encodeURIComponent(hook?.name ?? text('name'))}`, {
        kind,
        endpointId: text('endpointId'),
        failMode: text('failMode'),
        timeout: `${text('timeout')}s`,
        decisionPointer: text('decisionPointer') || null,
        allowValue: readValue(text('allowValue')),
      }),
    { done: t('saved'), onDone: close, inline: true },
  );
  return (
    <Form onSubmit={(text) => save.mutate(text)}>
      {!hook && (
        <Field label={t('form.name')} hint={t('form.nameHint')} error={fieldError(save.error, 'name')}>
          <Input
            name="name"
            required
            placeholder="order.accept"
            onChange={({ target }) =>
              target.setCustomValidity(taken.includes(target.value.trim()) ? t('form.taken') : '')
            }
          />
        </Field>
      )}
      <Field label={t('form.endpoint')}>
        <Select name="endpointId" defaultValue={hook?.endpointId}>
          {endpoints.map(({ id, url }) => (
            <option key={id} value={id}>
              {url}
            </option>
          ))}
        </Select>
      </Field>
      <Field label={t('form.kind')} hint={t(`form.${kind}Hint`)}>
        <Select value={kind} onChange={(event) => setKind(event.target.value as typeof kind)}>
          <option value="gate">{t('kinds.gate')}</option>
          <option value="action">{t('kinds.action')}</option>
        </Select>
      </Field>
      <div className="grid grid-cols-1 gap-4 sm:grid-cols-2">
        <Field label={t('form.failMode')}>
          <Select name="failMode" defaultValue={hook?.failMode}>
            <option value="open">{t('form.open')}</option>
            <option value="closed">{t('form.closed')}</option>
          </Select>
        </Field>
        <Field label={t('form.timeout')} error={fieldError(save.error, 'timeout')}>
          <Input
            name="timeout"
            type="number"
            required
            min={0.001}
            max={10}
            step="any"
            defaultValue={parseFloat(hook?.timeout ?? '3')}
          />
        </Field>
      </div>
      {kind === 'gate' && <AnswerShape hook={hook} error={save.error} />}
      <FormError error={save.error} fields={['name', 'timeout', 'decisionPointer', 'allowValue']} />
      <DialogActions>
        <Button type="submit" variant="primary" busy={save.isPending}>
          {ui(hook ? 'save' : 'add')}
        </Button>
      </DialogActions>
    </Form>
  );
}

function FormOrFirstStep(props: HookProps & { close: () => void }): ReactNode {
  const t = useTranslations('alerts.hooks.form');
  const { path } = useApp();
  const endpoints = useApiList<EndpointOut>(`${path}/endpoint`, { query: { limit: 250 } });
  return (
    <Loaded query={endpoints}>
      {(rows) =>
        rows.length > 0 ? (
          <HookForm {...props} endpoints={rows} />
        ) : (
          <Empty
            title={t('noEndpoint')}
            action={<ButtonLink href={`${path}/endpoints`}>{t('toEndpoints')}</ButtonLink>}
          />
        )
      }
    </Loaded>
  );
}

export function HookDialog({ trigger, ...props }: HookProps & { trigger: ReactNode }): ReactNode {
  const t = useTranslations('alerts.hooks');
  return (
    <Dialog trigger={trigger} title={props.hook ? t('edit', { name: props.hook.name }) : t('add')}>
      {(close) => <FormOrFirstStep {...props} close={close} />}
    </Dialog>
  );
}
