'use client';

import { useFormatter, useLocale, useTranslations } from 'next-intl';
import { parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { useBrandForViewer } from '@/components/branding/use-brand';
import { Banner } from '@/components/ui/banner';
import { Card } from '@/components/ui/card';
import { Checkbox, Field, Input } from '@/components/ui/fields';
import { Segmented } from '@/components/ui/tabs';
import { check } from '@/policy/mistakes';
import type { Contender } from '@/policy/simulator/compare';
import { MISHAP_KINDS } from '@/policy/simulator/mishaps';
import { PORTAL_MESSAGE_LIMIT, scenarioOfAtMost } from '@/policy/simulator/scenario';
import { portalText } from '@/text/refusals';
import { FIRST_KNOBS, type Knob, KNOBS, problemWith, scenarioOfKnobs } from './knobs';
import { Results } from './results';

const IN_URL = {
  ...(Object.fromEntries(
    Object.entries(FIRST_KNOBS).map(([knob, text]) => [knob, parseAsString.withDefault(text)]),
  ) as Record<Knob, ReturnType<typeof parseAsString.withDefault>>),
  mishap: parseAsStringLiteral(MISHAP_KINDS).withDefault('outage'),
  jitter: parseAsString.withDefault(''),
};

const scenarioSchema = scenarioOfAtMost(PORTAL_MESSAGE_LIMIT);

/** A scenario, kept in the URL, and what each policy makes of it. Its children go at the end of the scenario's card. */
export function MishapLab({ contenders, children }: { contenders: Contender[]; children?: ReactNode }): ReactNode {
  const t = useTranslations('lab.scenario');
  const [format, language] = [useFormatter(), useLocale()];
  const brand = useBrandForViewer();
  const [state, setState] = useQueryStates(IN_URL);
  const kind = state.mishap;
  const sound = KNOBS[kind].every((knob) => !problemWith(knob, state[knob]));
  const document = sound ? { ...scenarioOfKnobs(kind, state), seed: state.jitter ? 0 : undefined } : null;
  const { value: scenario, mistakes: [mistake] = [] } = document ? check(scenarioSchema, document) : {};
  const excess = mistake?.reason === 'scenario-too-large' ? mistake.params : null;
  // A burst comes first, and is the only traffic without an interval.
  const [first] = document?.traffic ?? [];
  const excessive: Knob = first && !first.every && first.count > PORTAL_MESSAGE_LIMIT / 2 ? 'burst' : 'every';

  function errorAt(knob: Knob): string | undefined {
    const problem = problemWith(knob, state[knob]) ?? (excess && knob === excessive ? 'tooMany' : null);
    return problem ? t(`problems.${problem}`) : undefined;
  }

  return (
    <>
      <Card title={t('title')}>
        <div className="grid grid-cols-1 gap-4">
          <div className="grid grid-cols-1 gap-2">
            <Segmented
              label={t('mishap')}
              value={kind}
              onChange={(mishap) => void setState({ mishap })}
              options={MISHAP_KINDS.map((value) => ({ value, label: t(`kinds.${value}`) }))}
            />
            <p className="text-muted">
              {t(`stories.${kind}`)} {t('aftermath')}
            </p>
          </div>
          <div className="grid grid-cols-[repeat(auto-fill,minmax(9rem,1fr))] gap-3">
            {KNOBS[kind].map((knob) => (
              <Field key={knob} label={t(`knobs.${knob}`)} error={errorAt(knob)}>
                <Input
                  value={state[knob]}
                  spellCheck={false}
                  autoCapitalize="none"
                  onChange={({ target }) => void setState({ [knob]: target.value })}
                />
              </Field>
            ))}
          </div>
          <Checkbox
            label={t('jitter')}
            checked={state.jitter !== ''}
            onChange={({ target }) => void setState({ jitter: target.checked ? 'on' : '' })}
          />
          {children}
        </div>
      </Card>
      {mistake && (
        <Banner tone="warn" role="alert" title={t('refused')}>
          {excess
            ? t('tooMany', {
                brand,
                messages: format.number(Number(excess.messages)),
                limit: format.number(PORTAL_MESSAGE_LIMIT),
              })
            : portalText(language, mistake.reason, mistake.params, brand)}
        </Banner>
      )}
      {scenario && contenders.length > 0 && <Results trial={{ contenders, scenario }} subject={scenario} />}
    </>
  );
}
