import { type Mishap, scenarioOfMishap } from '@/policy/simulator/mishaps';
import { type ScenarioDocument, trafficType } from '@/policy/simulator/scenario';
import { DAY_MS, parseDuration } from '@/policy/time';
import { valueOfText } from './draft';

/** What the lab's inputs hold at first. Their names are those in its URL. */
export const FIRST_KNOBS = {
  every: '1m',
  type: 'order.created',
  deploy: '2m',
  outage: '3h',
  flaky: '1h',
  failing: '30',
  burst: '2000',
  perSecond: '5',
};

export type Knob = keyof typeof FIRST_KNOBS;

export const KNOBS: Record<Mishap['kind'], Knob[]> = {
  deploy: ['deploy', 'every', 'type'],
  outage: ['outage', 'every', 'type'],
  flaky: ['flaky', 'failing', 'every', 'type'],
  limited: ['perSecond', 'burst', 'every', 'type'],
  burst: ['burst', 'every', 'type'],
};

const LONGEST_MS = 365 * DAY_MS;

/** NaN for text that is no such number. Turkish puts its percent sign first. */
function numberIn(knob: Knob, text: string): number {
  const value = knob === 'failing' ? valueOfText('number', text.replace('%', '')) : valueOfText('whole', text);
  return typeof value === 'number' ? value : NaN;
}

export function problemWith(knob: Knob, text: string): 'type' | 'percent' | 'whole' | 'duration' | 'tooLong' | null {
  const number = numberIn(knob, text);
  if (knob === 'type') return trafficType.safeParse(text).success ? null : 'type';
  if (knob === 'failing') return number > 0 && number <= 100 ? null : 'percent';
  if (knob === 'burst' || knob === 'perSecond') return Number.isSafeInteger(number) && number > 0 ? null : 'whole';
  const ms = parseDuration(text);
  if (!ms) return 'duration';
  return ms > LONGEST_MS ? 'tooLong' : null;
}

/** The knobs of that kind must have no problem. */
export function scenarioOfKnobs(kind: Mishap['kind'], knobs: Record<Knob, string>): ScenarioDocument {
  const ms = (knob: Knob): number => parseDuration(knobs[knob]) ?? 0;
  const number = (knob: Knob): number => numberIn(knob, knobs[knob]);
  const mishaps: Record<Mishap['kind'], Mishap> = {
    deploy: { kind: 'deploy', lengthMs: ms('deploy') },
    outage: { kind: 'outage', lengthMs: ms('outage') },
    flaky: { kind: 'flaky', lengthMs: ms('flaky'), share: number('failing') / 100 },
    limited: { kind: 'limited', burst: number('burst'), perSecond: number('perSecond') },
    burst: { kind: 'burst', burst: number('burst') },
  };
  return scenarioOfMishap(mishaps[kind], { type: knobs.type, everyMs: ms('every') });
}
