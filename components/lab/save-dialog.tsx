'use client';

import { useRouter } from 'next/navigation';
import { useTranslations } from 'next-intl';
import { type ReactNode, useState } from 'react';
import type { PolicyOut } from '@/api/schemas/policy';
import { api, fieldError } from '@/components/data/api';
import { useAction } from '@/components/data/use-api';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Field, Input } from '@/components/ui/fields';
import { Form, FormError } from '@/components/ui/form';
import { isPreset } from '@/policy/presets';
import type { PolicyDocument } from '@/policy/schema';
import { useReach } from './use-reach';

type SaveProps = { saved: PolicyOut; document: PolicyDocument | undefined };

function SaveForm({ saved, document, close }: SaveProps & { close: () => void }): ReactNode {
  const t = useTranslations('lab.save');
  const router = useRouter();
  const [typed, setTyped] = useState(saved.preset ? '' : saved.name);
  const name = typed.trim();
  const reach = useReach()(name);
  const save = useAction(() => api<PolicyOut>('PUT', `/policy/${encodeURIComponent(name)}`, document), {
    done: t('done'),
    inline: true,
    onDone() {
      close();
      if (name !== saved.name) router.push(`/operator/policies/${name}${location.search}`);
    },
  });

  return (
    <Form onSubmit={() => save.mutate()}>
      <Field
        label={t('name')}
        hint={t('nameHint')}
        error={isPreset(name) ? t('presetName') : fieldError(save.error, 'name')}
      >
        <Input
          required
          pattern="\s*[\w.\-]*\w[\w.\-]*\s*"
          value={typed}
          spellCheck={false}
          autoCapitalize="none"
          onChange={({ target }) => setTyped(target.value)}
        />
      </Field>
      {reach && !isPreset(name) ? (
        <Banner
          tone={reach.endpoints > 0 ? 'warn' : 'neutral'}
          role="status"
          title={t('touches', { name, endpoints: reach.endpoints, applications: reach.applications })}
        >
          {t('applies')}
        </Banner>
      ) : (
        <p className="text-muted">{t('fresh')}</p>
      )}
      <FormError error={save.error} fields={['name']} />
      <DialogActions>
        <Button type="submit" variant="primary" busy={save.isPending} disabled={isPreset(name)}>
          {t('confirm')}
        </Button>
      </DialogActions>
    </Form>
  );
}

/** `document` is undefined while the draft has a mistake. */
export function SaveDialog(props: SaveProps): ReactNode {
  const t = useTranslations('lab.save');
  const trigger = (
    <Button variant="primary" disabled={!props.document}>
      {t(props.saved.preset ? 'openCopy' : 'open')}
    </Button>
  );
  return (
    <Dialog title={t('title')} trigger={trigger}>
      {(close) => <SaveForm {...props} close={close} />}
    </Dialog>
  );
}
