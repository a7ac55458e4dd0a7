'use client';

import { useTranslations } from 'next-intl';
import { useRouter } from 'next/navigation';
import { type ReactNode, useRef } from 'react';
import { useFormContext, useWatch } from 'react-hook-form';
import type { BrandingOut } from '@/api/routes/branding';
import { useEdit } from '@/components/data/edit';
import { useRead } from '@/components/data/read';
import { useMayOperate } from '@/components/data/use-viewer';
import { Mark } from '@/components/shell/logo';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/card';
import { CheckField, Form, FormError, Submit, TextField, useMistake } from '@/components/ui/form';
import { Page } from '@/components/ui/page';
import { Loaded } from '@/components/ui/states';
import { fullColor } from '@/policy/brand-color';
import { LOGO_BYTES, LOGO_TYPES } from '@/policy/branding';
import { type Section, SECTIONS } from '@/policy/sections';
import { OWN_NAME } from '@/text/brand';
import { colorsOf, OWN_COLOR } from './look';

type Values = { name: string; logo: string; color: string; returnUrl: string; hidden: Section[] };

// Tailwind's own colours are settled at the root, so they would follow the viewer's theme.
const PAGE_COLORS = {
  light: { background: '#f7f6f2', color: '#1b1c22' },
  dark: { background: '#111215', color: '#ecebe7' },
};

function LogoField(): ReactNode {
  const t = useTranslations('branding');
  const { setValue, clearErrors } = useFormContext<Values>();
  const [logo, mistake] = [useWatch<Values, 'logo'>({ name: 'logo' }), useMistake('logo')];
  const picker = useRef<HTMLInputElement>(null);

  function set(dataUrl: string): void {
    clearErrors('logo');
    setValue('logo', dataUrl, { shouldDirty: true });
  }

  function read(input: HTMLInputElement): void {
    const reader = new FileReader();
    reader.onload = () => set(reader.result as string);
    // One byte too many is enough for the server to say that it is too large.
    for (const file of input.files ?? []) reader.readAsDataURL(file.slice(0, LOGO_BYTES + 1, file.type));
    input.value = '';
  }

  return (
    <div role="group" aria-label={t('logo')} className="grid gap-1.5">
      <span className="font-medium">{t('logo')}</span>
      <div className="flex flex-wrap gap-2">
        <input ref={picker} type="file" hidden accept={LOGO_TYPES.join()} onChange={({ target }) => read(target)} />
        <Button onClick={() => picker.current?.click()}>{t('chooseLogo')}</Button>
        {logo && (
          <Button variant="ghost" onClick={() => set('')}>
            {t('removeLogo')}
          </Button>
        )}
      </div>
      <p role={mistake && 'alert'} className={mistake ? 'text-xs text-bad' : 'text-xs text-muted'}>
        {mistake ?? t('logoHint', { most: LOGO_BYTES / 1024 })}
      </p>
    </div>
  );
}

function Preview({ theme }: { theme: 'light' | 'dark' }): ReactNode {
  const [t, shell] = [useTranslations('branding'), useTranslations('shell')];
  const { name: typed = '', logo, color = '' } = useWatch<Values>();
  const name = typed.trim() || OWN_NAME;
  return (
    <div
      style={{ ...colorsOf(fullColor(color) ?? OWN_COLOR), ...PAGE_COLORS[theme], colorScheme: theme }}
      className="grid grid-cols-1 gap-3 rounded-lg border p-4"
    >
      <div className="flex items-center gap-2 text-base font-semibold">
        <Mark name={name} logoUrl={logo || null} />
        <span className="truncate">{name}</span>
        <span className="ml-auto text-xs font-normal">{shell(`themes.${theme}`)}</span>
      </div>
      <div className="flex flex-wrap items-center gap-3 font-medium">
        <span className="rounded-md bg-accent-soft px-3 py-1.5 text-accent">{shell('nav.endpoints')}</span>
        <span className="rounded-md bg-accent px-3 py-1.5 text-on-accent">{t('sampleButton')}</span>
        <span className="link">{t('sampleLink')}</span>
      </div>
    </div>
  );
}

function BrandingForm({ name, logo, color, returnUrl, hidden }: BrandingOut): ReactNode {
  const [t, nav, ui] = [useTranslations('branding'), useTranslations('shell.nav'), useTranslations('ui')];
  const [router, mayOperate] = [useRouter(), useMayOperate()];
  const edit = useEdit<Values>({
    values: { name: name ?? '', logo: logo ?? '', color: color ?? '', returnUrl: returnUrl ?? '', hidden },
    // PUT replaces the whole, so the changes go on top of what a teammate may have saved meanwhile.
    send: async (api, { changes }) => api('PUT /branding', { body: { ...(await api('GET /branding')), ...changes } }),
    done: ui('saved'),
    onDone: () => router.refresh(),
  });
  return (
    <Form edit={edit}>
      <div className="grid grid-cols-1 items-start gap-5 lg:grid-cols-2">
        <Card title={t('look')} description={t('lookHint')}>
          <fieldset disabled={!mayOperate} className="grid min-w-0 grid-cols-1 gap-4">
            <TextField name="name" label={t('name')} placeholder={OWN_NAME} />
            <LogoField />
            <TextField name="color" label={t('color')} hint={t('colorHint')} placeholder={OWN_COLOR} />
            <TextField name="returnUrl" label={t('returnUrl')} hint={t('returnUrlHint')} inputMode="url" />
          </fieldset>
        </Card>
        <div className="grid grid-cols-1 gap-5">
          <Card title={t('preview')}>
            <div className="grid grid-cols-1 gap-3">
              <Preview theme="light" />
              <Preview theme="dark" />
            </div>
          </Card>
          <Card title={t('hidden')} description={t('hiddenHint')}>
            <fieldset disabled={!mayOperate} aria-label={t('hidden')} className="grid min-w-0 grid-cols-2 gap-2">
              {SECTIONS.map((section) => (
                <CheckField key={section} name="hidden" value={section} label={nav(section)} />
              ))}
            </fieldset>
          </Card>
        </div>
      </div>
      <FormError />
      {mayOperate && <Submit className="w-fit">{ui('save')}</Submit>}
    </Form>
  );
}

export function BrandingPage(): ReactNode {
  const t = useTranslations('branding');
  return (
    <Page title={t('title')} description={t('description')}>
      <Loaded query={useRead('/branding')}>{(branding) => <BrandingForm {...branding} />}</Loaded>
    </Page>
  );
}
