'use client';

import { useTranslations } from 'next-intl';
import { parseAsArrayOf, parseAsString, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';
import type { PolicyOut } from '@/api/schemas/policy';
import { Checkbox } from '@/components/ui/fields';

const FIRST_RIVALS = ['standard', 'restomenum', 'svix'];
const NAMES = parseAsArrayOf(parseAsString);

type Choice = { policies: PolicyOut[]; inForce: string; chosen: PolicyOut[]; choose: (names: string[]) => void };

/** The policies to compare, kept in the URL. At first they are the one in force and two others. */
export function usePolicyChoice(policies: PolicyOut[], inForce: string): Choice {
  const [asked, setAsked] = useQueryState('policies', NAMES);
  const names = asked ?? [...new Set([inForce, ...FIRST_RIVALS])].slice(0, 3);
  const chosen = [...new Set(names)].flatMap((name) => policies.find((policy) => policy.name === name) ?? []);
  return { policies, inForce, chosen, choose: (next) => void setAsked(next) };
}

export function PolicyChoice({ policies, inForce, chosen, choose }: Choice): ReactNode {
  const t = useTranslations('lab.lab');
  const names = chosen.map(({ name }) => name);
  return (
    <fieldset className="min-w-0">
      <legend className="mb-1.5 font-medium">{t('compare')}</legend>
      <div className="flex flex-wrap gap-x-5 gap-y-1 wrap-anywhere">
        {policies.map(({ name }) => (
          <Checkbox
            key={name}
            label={name === inForce ? t('current', { name }) : name}
            checked={names.includes(name)}
            onChange={({ target }) => choose(target.checked ? [...names, name] : names.filter((each) => each !== name))}
          />
        ))}
      </div>
      {names.length === 0 && (
        <p role="alert" className="mt-1.5 text-xs text-bad">
          {t('chooseOne')}
        </p>
      )}
    </fieldset>
  );
}
