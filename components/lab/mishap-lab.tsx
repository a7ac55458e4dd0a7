'use client';

import { useFormatter, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { type UrlState, useUrlState } from '@/components/data/use-url-state';
import { Banner } from '@/components/ui/banner';
import { Card } from '@/components/ui/card';
import { Checkbox, Field, Input } from '@/components/ui/fields';
import { Segmented } from '@/components/ui/tabs';
import { check, describeMistake } from '@/policy/mistakes';
import type { Contender } from '@/policy/simulator/compare';
import { type Mishap, MISHAP_KINDS, scenarioOfMishap } from '@/policy/simulator/mishaps';
import { PORTAL_MESSAGE_LIMIT, type ScenarioDocument, scenarioOfAtMost } from '@/policy/simulator/scenario';
import { parseDuration } from '@/policy/time';
import { Results } from './results';

const DEFAULTS = {
  every: '1m',
  type: 'order.created',
  deploy: '2m',
  outage: '3h',
  flaky: '1h',
  failing: '30',
  burst: '2000',
  perSecond: '5',
};

type Knob = keyof typeof DEFAULTS;

const KNOBS: Record<Mishap['kind'], Knob[]> = {
  deploy: ['deploy', 'every', 'type'],
  outage: ['outage', 'every', 'type'],
  flaky: ['flaky', 'failing', 'every', 'type'],
  limited: ['perSecond', 'burst', 'every', 'type'],
  burst: ['burst', 'every', 'type'],
};

const scenarioSchema = scenarioOfAtMost(PORTAL_MESSAGE_LIMIT);

function problemWith(knob: Knob, text: string): 'type' | 'percent' | 'whole' | 'duration' | null {
  if (knob === 'type') return /^[\w.-]{1,256}$/.test(text.trim()) ? null : 'type';
  if (knob === 'failing') return Number(text) > 0 && Number(text) <= 100 ? null : 'percent';
  if (knob === 'burst' || knob === 'perSecond') return /^0*[1-9]\d*$/.test(text.trim()) ? null : 'whole';
  return parseDuration(text) ? null : 'duration';
}

function documentOf(kind: Mishap['kind'], knobs: UrlState<Knob>): ScenarioDocument {
  const ms = (knob: Knob): number => parseDuration(knobs[knob]) ?? 0;
  const burst = Number(knobs.burst);
  const mishaps: Record<Mishap['kind'], Mishap> = {
    deploy: { kind: 'deploy', lengthMs: ms('deploy') },
    outage: { kind: 'outage', lengthMs: ms('outage') },
    flaky: { kind: 'flaky', lengthMs: ms('flaky'), share: Number(knobs.failing) / 100 },
    limited: { kind: 'limited', burst, perSecond: Number(knobs.perSecond) },
    burst: { kind: 'burst', burst },
  };
  return scenarioOfMishap(mishaps[kind], { type: knobs.type, everyMs: ms('every') });
}

function Verdict({ document, contenders }: { document: ScenarioDocument; contenders: Contender[] }): ReactNode {
  const t = useTranslations('lab.scenario');
  const format = useFormatter();
  const { value: scenario, mistakes } = check(scenarioSchema, document);
  if (!mistakes) return <Results trial={{ contenders, scenario }} subject={scenario} />;
  const messages = document.traffic.reduce((sum, { count }) => sum + count, 0);
  return (
    <Banner tone="warn" role="alert" title={t('refused')}>
      {messages > PORTAL_MESSAGE_LIMIT
        ? t('tooMany', { messages: format.number(messages), limit: format.number(PORTAL_MESSAGE_LIMIT) })
        : mistakes.map(describeMistake).join('; ')}
    </Banner>
  );
}

/** A scenario, kept in the URL, and what each policy makes of it. Its children go at the end of the scenario's card. */
export function MishapLab({ contenders, children }: { contenders: Contender[]; children?: ReactNode }): ReactNode {
  const t = useTranslations('lab.scenario');
  const [state, setState] = useUrlState({ ...DEFAULTS, mishap: 'outage', jitter: '' });
  const kind = MISHAP_KINDS.find((each) => each === state.mishap) ?? 'outage';
  const sound = KNOBS[kind].every((knob) => !problemWith(knob, state[knob]));

  return (
    <>
      <Card title={t('title')}>
        <div className="grid grid-cols-1 gap-4">
          <div className="grid grid-cols-1 gap-2">
            <Segmented
              label={t('mishap')}
              value={kind}
              onChange={(mishap) => setState({ mishap })}
              options={MISHAP_KINDS.map((value) => ({ value, label: t(`kinds.${value}`) }))}
            />
            <p className="text-muted">
              {t(`stories.${kind}`)} {t('aftermath')}
            </p>
          </div>
          <div className="grid grid-cols-[repeat(auto-fill,minmax(9rem,1fr))] gap-3">
            {KNOBS[kind].map((knob) => {
              const problem = problemWith(knob, state[knob]);
              return (
                <Field key={knob} label={t(`knobs.${knob}`)} error={problem ? t(`problems.${problem}`) : undefined}>
                  <Input
                    defaultValue={state[knob]}
                    spellCheck={false}
                    autoCapitalize="none"
                    onChange={({ target }) => setState({ [knob]: target.value })}
                  />
                </Field>
              );
            })}
          </div>
          <Checkbox
            label={t('jitter')}
            defaultChecked={state.jitter !== ''}
            onChange={({ target }) => setState({ jitter: target.checked ? 'on' : '' })}
          />
          {children}
        </div>
      </Card>
      {sound && contenders.length > 0 && (
        <Verdict
          document={{ ...documentOf(kind, state), seed: state.jitter ? 0 : undefined }}
          contenders={contenders}
        />
      )}
    </>
  );
}
