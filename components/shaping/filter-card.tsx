'use client';

import { useTranslations } from 'next-intl';
import { type ReactNode, useState } from 'react';
import { type Edit, useEdit } from '@/components/data/edit';
import { useEndpoint } from '@/components/endpoints/use-endpoint';
import { Card } from '@/components/ui/card';
import { Field, Textarea } from '@/components/ui/fields';
import { Form, FormError, Submit, useMistake } from '@/components/ui/form';
import { FILTER_OPERATORS } from '@/policy/payload-filter/compile';
import { jsonIn, placeInFilter } from './json-in';

/** `place` is where in the filter its last refusal lay. */
type FilterEdit = Edit<{ payloadFilter: string }> & { place: string };

export const CODE_AREA = {
  spellCheck: false,
  autoCapitalize: 'off',
  className: 'font-mono text-xs leading-5 [font-variant-ligatures:none]',
};

export function useFilterEdit(): FilterEdit {
  const t = useTranslations('shaping.filter');
  const { endpoint, params } = useEndpoint();
  const [place, setPlace] = useState('');
  const edit = useEdit({
    values: { payloadFilter: endpoint.payloadFilterText ?? '' },
    toBody({ payloadFilter }) {
      setPlace('');
      return { payloadFilter: jsonIn('payloadFilter', payloadFilter) };
    },
    send: (api, { changes }) =>
      api('PATCH /app/{app_id}/endpoint/{endpoint_id}', { params, body: changes }).catch((error: unknown) => {
        setPlace(placeInFilter(error));
        throw error;
      }),
    done: ({ payloadFilterText }) => t(payloadFilterText ? 'saved' : 'removed'),
  });
  return { ...edit, place };
}

export function FilterCard({ edit }: { edit: FilterEdit }): ReactNode {
  const t = useTranslations('shaping.filter');
  return (
    <Card title={t('title')} description={t('description')}>
      <Form edit={edit}>
        <FilterField edit={edit} />
        <FormError />
        <Submit variant="secondary" className="justify-self-end">
          {t('save')}
        </Submit>
      </Form>
    </Card>
  );
}

function FilterField({ edit: { form, place } }: { edit: FilterEdit }): ReactNode {
  const t = useTranslations('shaping.filter');
  const mistake = useMistake('payloadFilter');
  return (
    <Field
      label={t('label')}
      hint={t('hint', { operators: FILTER_OPERATORS.join(' ') })}
      error={mistake && place ? `${place}: ${mistake}` : mistake}
    >
      <Textarea
        {...CODE_AREA}
        placeholder={'{ "store": { "id": 7 }, "total": { "$gte": 100 } }'}
        {...form.register('payloadFilter')}
      />
    </Field>
  );
}
