'use client';

import { useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { useWatch } from 'react-hook-form';
import { useEdit } from '@/components/data/edit';
import { placeMistakes } from '@/components/data/place-mistakes';
import { useRead } from '@/components/data/read';
import { useApp, useMe } from '@/components/data/use-viewer';
import { Banner } from '@/components/ui/banner';
import { Card } from '@/components/ui/card';
import { Fact, Facts } from '@/components/ui/facts';
import { Form, FormError, SelectField, Submit, TextField } from '@/components/ui/form';
import { isGuest } from '@/policy/access';
import { MAX_CONTACTS } from '@/policy/alerts/audience';
import { LANGUAGES } from '@/text/translator';

const PLACES = Array.from({ length: MAX_CONTACTS }, (_, place) => place);

/** The places that are filled, and one more. */
function Addresses(): ReactNode {
  const t = useTranslations('alerts.contacts');
  const typed = useWatch<{ contactEmails: string[] }, 'contactEmails'>({ name: 'contactEmails' });
  return PLACES.slice(0, typed.findLastIndex(Boolean) + 2).map((place) => (
    <TextField
      key={place}
      name={`contactEmails.${place}`}
      label={t('address', { number: place + 1 })}
      inputMode="email"
      spellCheck={false}
    />
  ));
}

function ContactsForm(): ReactNode {
  const t = useTranslations('alerts');
  const ui = useTranslations('ui');
  const { app, params } = useApp();
  const edit = useEdit({
    values: { contactEmails: PLACES.map((place) => app.contactEmails[place] ?? ''), language: app.language },
    toBody: (values) => ({ ...values, contactEmails: values.contactEmails.filter((text) => text.trim()) }),
    send(api, { changes, values }) {
      const sentPlaces = PLACES.filter((place) => values.contactEmails[place]?.trim());
      const atItsPlace = placeMistakes(
        ({ field: [name, index] }) =>
          name === 'contactEmails' && index !== undefined && `contactEmails.${sentPlaces[Number(index)]}`,
      );
      return api('PATCH /app/{app_id}', { params, body: changes }).catch(atItsPlace);
    },
    done: ui('saved'),
  });
  return (
    <Form edit={edit} className="max-w-md">
      <Addresses />
      <SelectField name="language" label={t('contacts.language')}>
        {LANGUAGES.map((language) => (
          <option key={language} value={language}>
            {t(`channels.languages.${language}`)}
          </option>
        ))}
      </SelectField>
      <FormError />
      <Submit className="w-fit">{ui('save')}</Submit>
    </Form>
  );
}

/** `hasChannel`: one that is not refused, which takes the place of this mail. */
export function ContactsCard({ hasChannel }: { hasChannel: boolean }): ReactNode {
  const t = useTranslations('alerts');
  const { app, canWrite } = useApp();
  const guest = isGuest(useMe());
  const mail = useRead('/auth/options').data?.mail;
  const editable = canWrite && !guest;
  const hasContacts = app.contactEmails.length > 0;
  if (!hasContacts && !(editable && mail)) return null;
  return (
    <Card title={t('contacts.title')} description={t('contacts.description', { count: MAX_CONTACTS })}>
      <div className="grid grid-cols-1 gap-4">
        {mail === false && <Banner tone="warn" title={t('contacts.noMail')} />}
        {mail && hasChannel && <Banner title={t('contacts.hasChannel')} />}
        {editable ? (
          <ContactsForm key={app.id} />
        ) : (
          <Facts>
            <Fact label={t('contacts.addresses')}>{app.contactEmails.join(', ')}</Fact>
            <Fact label={t('contacts.language')}>{t(`channels.languages.${app.language}`)}</Fact>
          </Facts>
        )}
      </div>
    </Card>
  );
}
