'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useWatch } from 'react-hook-form';
import type { PolicyOut } from '@/api/schemas/policy';
import { useEdit } from '@/components/data/edit';
import { mistakeAt } from '@/components/data/error-text';
import { Banner } from '@/components/ui/banner';
import { Button } from '@/components/ui/button';
import { Dialog, DialogActions } from '@/components/ui/dialog';
import { Form, FormError, Submit, TextField } from '@/components/ui/form';
import { isPreset } from '@/policy/presets';
import type { PolicyDocument } from '@/policy/schema';
import type { Drafting } from './use-draft';
import { useReach } from './use-reach';

type SaveProps = {
  drafting: Drafting;
  deleted: boolean;
  /** Undefined leaves the contract as public or private as it is. */
  publicWish: boolean | undefined;
  onSaved: (saved: PolicyOut) => void;
};

/** As the API keeps it. */
const nameOf = (typed: string): string => typed.trim().toLowerCase();

/** Of a preset, only this can be changed under its own name. */
function onlyPublishes({ drafting: { base, edited }, publicWish }: SaveProps): boolean {
  return base.preset && !edited && publicWish !== undefined;
}

function SaveForm({
  document,
  close,
  ...props
}: SaveProps & { document: PolicyDocument; close: () => void }): ReactNode {
  const t = useTranslations('lab.save');
  const { drafting, deleted, publicWish, onSaved } = props;
  const { base, stored } = drafting;
  const reach = useReach({ fresh: true });
  const keepsPreset = (name: string): boolean => name === base.name && onlyPublishes(props);
  // A policy is replaced only in the version that was opened, or that this dialog has named.
  const versionOf = (name: string): string =>
    name === base.name && !deleted ? base.version : (reach.of(name)?.version ?? 'none');

  const edit = useEdit({
    values: { name: base.preset && !onlyPublishes(props) ? '' : base.name },
    guarded: false,
    async send(api, { values }) {
      const name = nameOf(values.name);
      if (name === '') throw mistakeAt('name', 'required');
      // Refused here, since a browser would take "." and ".." out of the path.
      if (/^\.+$/.test(name)) throw mistakeAt('name', 'only-dots');
      if (isPreset(name) && !keepsPreset(name)) throw mistakeAt('name', 'preset-read-only', { name });
      const params = { name };
      const saved = keepsPreset(name)
        ? base
        : await api('PUT /policy/{name}', { params, query: { ifVersion: versionOf(name) }, body: document });
      if (publicWish === undefined) return { saved, whole: true };
      try {
        await api(publicWish ? 'PUT /contract/{name}' : 'DELETE /contract/{name}', { params });
        return { saved, whole: true };
      } catch (error) {
        if (keepsPreset(name)) throw error;
        return { saved, whole: false };
      }
    },
    done: ({ whole }) => (whole ? t('done') : [t('rulesOnly'), 'warn']),
    onDone({ saved }) {
      close();
      onSaved(saved);
    },
  });
  const name = nameOf(useWatch({ control: edit.form.control, name: 'name' }));
  const target = reach.of(name);

  function consequence(): ReactNode {
    if (name === '' || isPreset(name)) return null;
    if (name === base.name && !deleted && stored.version !== base.version)
      return <p className="text-muted">{t('overtaken')}</p>;
    if (reach.state === 'loading')
      return (
        <p role="status" className="text-muted">
          {t('counting')}
        </p>
      );
    if (reach.state === 'failed') {
      const retry = (
        <Button size="sm" onClick={reach.retry}>
          {t('countAgain')}
        </Button>
      );
      return (
        <Banner tone="warn" role="status" title={t('unknown', { name })} actions={retry}>
          {t(versionOf(name) === 'none' ? 'onlyIfNew' : 'applies')}
        </Banner>
      );
    }
    if (!target) return <p className="text-muted">{t('fresh')}</p>;
    const { endpoints, applications } = target;
    return (
      <Banner
        tone={endpoints + applications > 0 || name !== base.name ? 'warn' : 'neutral'}
        role="status"
        title={t('touches', { name, endpoints, applications })}
      >
        {t('applies')}
      </Banner>
    );
  }

  const willBePublic = publicWish ?? (reach.state === 'known' ? (target?.public ?? false) : undefined);
  return (
    <Form edit={edit}>
      <TextField name="name" label={t('name')} hint={t('nameHint')} spellCheck={false} autoCapitalize="none" />
      {consequence()}
      {name !== '' && willBePublic !== undefined && (
        <p className="text-muted">{t(willBePublic ? 'public' : 'private')}</p>
      )}
      <FormError />
      <DialogActions>
        <Submit>{t('confirm')}</Submit>
      </DialogActions>
    </Form>
  );
}

export function SaveDialog(props: SaveProps): ReactNode {
  const t = useTranslations('lab.save');
  const { base, document } = props.drafting;
  const trigger = (
    <Button variant="primary" disabled={!document}>
      {t(base.preset && !onlyPublishes(props) ? 'openCopy' : 'open')}
    </Button>
  );
  return (
    <Dialog title={t('title')} trigger={trigger}>
      {(close) => document && <SaveForm {...props} document={document} close={close} />}
    </Dialog>
  );
}
