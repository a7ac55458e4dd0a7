'use client';

import { useFormatter, useTranslations } from 'next-intl';
import type { ReactNode } from 'react';
import { Bar, BarChart, CartesianGrid, Tooltip, XAxis, YAxis } from 'recharts';
import { Swatch } from '@/components/charts/time-chart';
import { Card } from '@/components/ui/card';
import { useDuration, yearOf } from '@/components/ui/time';
import type { Comparison, Standing } from '@/policy/simulator/compare';
import type { Axis, Bucket } from '@/policy/simulator/timeline';
import { type Instant, SECOND_MS } from '@/policy/time';

const TICK = { fill: 'var(--color-muted)', fontSize: 11 };
const Y_AXIS_PX = 44;
const BARS = {
  succeeded: 'var(--color-chart-good)',
  failed: 'var(--color-chart-bad)',
  lost: 'var(--color-chart-neutral)',
};
const STATES = { closed: 'var(--color-line)', open: 'var(--color-chart-warn)', disabled: 'var(--color-ink)' };
const PROBE = 'var(--color-chart-accent)';
const COLOURS = { ...BARS, ...STATES, probes: PROBE };

const keysOf = <Key extends string>(record: Record<Key, string>): Key[] => Object.keys(record) as Key[];

type LaneProps = { standing: Standing; axis: Axis; highest: number; writeTime: (at: Instant) => string };

/** The breaker's states, with a mark for each bucket that holds a probe. */
function StateStrip({ standing: { result, timeline }, axis }: Pick<LaneProps, 'standing' | 'axis'>): ReactNode {
  const placeOf = (seconds: number): number => (seconds * SECOND_MS - axis.from) / axis.bucketMs;
  // One path for each state, since a breaker that flaps can change thousands of times.
  const pathOf = (state: string): string =>
    result.transitions
      .map(({ at, to }, index) =>
        to === state
          ? `M${placeOf(at)} 0V10H${Math.min(axis.buckets, placeOf(result.transitions[index + 1]?.at ?? Infinity))}V0z`
          : '',
      )
      .join('');
  return (
    <div style={{ paddingLeft: Y_AXIS_PX }}>
      <svg
        viewBox={`0 0 ${axis.buckets} 10`}
        preserveAspectRatio="none"
        className="h-3 w-full rounded-xs"
        style={{ background: STATES.closed }}
      >
        <path d={pathOf('open')} fill={STATES.open} />
        <path d={pathOf('disabled')} fill={STATES.disabled} />
        <path
          d={timeline.map(({ probes }, index) => (probes > 0 ? `M${index + 0.5} 2V8` : '')).join('')}
          stroke={PROBE}
          strokeWidth={2}
          vectorEffect="non-scaling-stroke"
        />
      </svg>
    </div>
  );
}

function Lane({ standing, axis, highest, writeTime }: LaneProps): ReactNode {
  const t = useTranslations('lab.timeline');
  const format = useFormatter();
  const { name, result, timeline } = standing;
  const openings = result.transitions.filter(({ to }) => to === 'open');
  const last = result.transitions.at(-1);
  const story = [
    openings[0]
      ? t('opened', { count: openings.length, first: writeTime(openings[0].at * SECOND_MS) })
      : t('neverOpened'),
    last && last.to !== 'open' && t(`${last.to}At`, { time: writeTime(last.at * SECOND_MS) }),
  ];

  const readingsOf = (bucket: Bucket): ReactNode => (
    <div className="grid gap-1 rounded-md border bg-surface px-2.5 py-2 text-xs shadow-float">
      <p className="font-medium">{writeTime(bucket.at)}</p>
      {[...keysOf(BARS), 'probes' as const].map((key) => (
        <p key={key} className="flex items-center gap-1.5">
          <Swatch colour={COLOURS[key]} />
          <span className="grow pr-3 text-muted">{t(key)}</span>
          <span className="tabular-nums">{format.number(bucket[key])}</span>
        </p>
      ))}
    </div>
  );

  return (
    <figure className="grid grid-cols-1 gap-1.5">
      <figcaption className="flex flex-wrap items-baseline gap-x-3 wrap-anywhere">
        <span className="font-medium">{name}</span>
        <span className="text-xs text-muted">{story.filter(Boolean).join(' · ')}</span>
      </figcaption>
      <div aria-hidden className="**:outline-none">
        <StateStrip standing={standing} axis={axis} />
        <BarChart
          responsive
          width="100%"
          height={116}
          data={timeline}
          margin={{ top: 8, right: 0, bottom: 0, left: 0 }}
          barCategoryGap="12%"
          accessibilityLayer={false}
        >
          <CartesianGrid vertical={false} stroke="var(--color-line)" />
          <XAxis
            dataKey="at"
            tickFormatter={writeTime}
            tick={TICK}
            tickLine={false}
            minTickGap={48}
            height={22}
            stroke="var(--color-line-strong)"
          />
          <YAxis
            width={Y_AXIS_PX}
            domain={[0, highest]}
            allowDataOverflow
            tickCount={3}
            allowDecimals={false}
            tickFormatter={(count: number) => format.number(count, { notation: 'compact' })}
            tick={TICK}
            tickLine={false}
            axisLine={false}
          />
          <Tooltip
            isAnimationActive={false}
            wrapperStyle={{ zIndex: 1 }}
            cursor={{ fill: 'var(--color-sunken)' }}
            content={({ active, label }) => {
              const bucket = timeline.find(({ at }) => at === label);
              return active && bucket && readingsOf(bucket);
            }}
          />
          {keysOf(BARS).map((key) => (
            <Bar key={key} dataKey={key} stackId="all" fill={BARS[key]} isAnimationActive={false} />
          ))}
        </BarChart>
      </div>
    </figure>
  );
}

/** All policies share one scale. A backlog sent in one bucket would flatten the rest, so the tallest bars may be cut. */
function highestOf({ standings }: Comparison): { highest: number; cut: boolean } {
  const heights = standings.map(({ timeline }) =>
    timeline.map(({ succeeded, failed, lost }) => succeeded + failed + lost).sort((a, b) => b - a),
  );
  const tallest = Math.max(1, ...heights.map(([first = 0]) => first));
  const usual = Math.max(1, ...heights.map(([, , third = 0]) => third));
  return tallest > 4 * usual ? { highest: 2 * usual, cut: true } : { highest: tallest, cut: false };
}

/** `dated`: its instants are real ones, not the time since a scenario began. */
export function Timeline({ comparison, dated }: { comparison: Comparison; dated: boolean }): ReactNode {
  const t = useTranslations('lab.timeline');
  const format = useFormatter();
  const duration = useDuration();
  const { axis, standings } = comparison;
  const { highest, cut } = highestOf(comparison);
  const writeTime = (at: Instant): string => {
    if (dated)
      return format.dateTime(at, {
        year: yearOf(at),
        month: 'short',
        day: 'numeric',
        hour: 'numeric',
        minute: 'numeric',
      });
    return at === 0 ? t('start') : duration(at);
  };

  return (
    <Card
      title={t('title')}
      description={t(cut ? 'descriptionCut' : 'description', { bucket: duration(axis.bucketMs) })}
    >
      <div className="grid grid-cols-1 gap-5">
        <ul className="flex flex-wrap gap-x-4 gap-y-1 text-xs text-muted">
          {keysOf(COLOURS).map((key) => (
            <li key={key} className="flex items-center gap-1.5">
              <Swatch colour={COLOURS[key]} />
              {t(key)}
            </li>
          ))}
        </ul>
        {standings.map((standing) => (
          <Lane key={standing.name} standing={standing} axis={axis} highest={highest} writeTime={writeTime} />
        ))}
      </div>
    </Card>
  );
}
