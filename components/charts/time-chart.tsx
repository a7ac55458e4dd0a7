'use client';

import { useFormatter } from 'next-intl';
import type { ReactNode } from 'react';
import { Bar, CartesianGrid, ComposedChart, Line, Tooltip, XAxis, YAxis } from 'recharts';
import { yearOf } from '@/components/ui/time';
import type { Bucket } from './buckets';
import type { ChartData } from './use-chart';

const TICK = { fill: 'var(--color-muted)', fontSize: 11 };

export interface Series {
  name: string;
  colour: string;
  value: (bucket: Bucket) => number | null;
}

export interface Reading {
  name: string;
  colour: string;
  text: string;
}

interface TimeChartProps {
  label: string;
  chart: ChartData;
  shape: 'bars' | 'lines';
  series: Series[];
  /** What the tooltip, and a screen reader, say of one bucket. */
  readings: (bucket: Bucket) => Reading[];
  writeValue: (value: number) => string;
  onPick: (bucket: Bucket) => void;
  height: number;
}

export function TimeChart({
  label,
  chart,
  shape,
  series,
  readings,
  writeValue,
  onPick,
  height,
}: TimeChartProps): ReactNode {
  const format = useFormatter();
  const { range, buckets } = chart;
  const starts = buckets.map(({ start }) => start);
  const ticks = starts.filter(
    (start) => (range === '7d' ? new Date(start).getHours() : new Date(start).getMinutes()) === 0,
  );

  const writeTick = (start: number): string =>
    format.dateTime(
      start,
      range === '24h'
        ? { hour: 'numeric', minute: 'numeric' }
        : { month: 'short', day: 'numeric', year: yearOf(start) },
    );
  const writeSpan = ({ start, end }: Bucket): string =>
    range === '30d'
      ? format.dateTime(start, { weekday: 'short', month: 'short', day: 'numeric', year: yearOf(start) })
      : format.dateTimeRange(start, end, {
          year: yearOf(start),
          month: 'short',
          day: 'numeric',
          hour: 'numeric',
          minute: 'numeric',
        });

  function pick(index: unknown): void {
    const bucket = index == null ? undefined : buckets[Number(index)];
    if (bucket) onPick(bucket);
  }

  return (
    <figure aria-label={label} className="relative">
      <div aria-hidden className="**:outline-none [&_svg]:cursor-pointer">
        <ComposedChart
          responsive
          width="100%"
          height={height}
          data={buckets}
          margin={{ top: 8, right: 4, bottom: 0, left: 0 }}
          barCategoryGap="18%"
          accessibilityLayer={false}
          onClick={({ activeTooltipIndex }) => pick(activeTooltipIndex)}
        >
          <CartesianGrid vertical={false} stroke="var(--color-line)" />
          <XAxis
            dataKey="start"
            scale="band"
            ticks={ticks}
            tickFormatter={writeTick}
            tick={TICK}
            tickLine={false}
            minTickGap={32}
            height={22}
            stroke="var(--color-line-strong)"
          />
          <YAxis
            width="auto"
            tickCount={4}
            allowDecimals={false}
            tickFormatter={writeValue}
            tick={TICK}
            tickLine={false}
            axisLine={false}
          />
          <Tooltip
            isAnimationActive={false}
            filterNull={false}
            cursor={{ stroke: 'var(--color-line-strong)' }}
            content={({ active, label: start }) => {
              const bucket = buckets.find((each) => each.start === start);
              return active && bucket && <Readings title={writeSpan(bucket)} readings={readings(bucket)} />;
            }}
          />
          {series.map(({ name, colour, value }) =>
            shape === 'bars' ? (
              <Bar key={name} name={name} dataKey={value} stackId="all" fill={colour} isAnimationActive={false} />
            ) : (
              <Line
                key={name}
                name={name}
                dataKey={value}
                stroke={colour}
                strokeWidth={1.5}
                dot={{ r: 1.5, fill: colour }}
                isAnimationActive={false}
              />
            ),
          )}
        </ComposedChart>
      </div>
      <ul className="sr-only">
        {buckets.map((bucket) => {
          const said = readings(bucket).map(({ name, text }) => `${name}: ${text}`);
          return said.length > 0 && <li key={bucket.start}>{[writeSpan(bucket), ...said].join('; ')}</li>;
        })}
      </ul>
    </figure>
  );
}

export function Swatch({ colour }: { colour: string }): ReactNode {
  return <span className="size-2 shrink-0 rounded-xs" style={{ background: colour }} />;
}

export function Legend({ series }: { series: Series[] }): ReactNode {
  return (
    <ul className="flex flex-wrap gap-x-4 gap-y-1 text-xs text-muted">
      {series.map(({ name, colour }) => (
        <li key={name} className="flex items-center gap-1.5">
          <Swatch colour={colour} />
          {name}
        </li>
      ))}
    </ul>
  );
}

function Readings({ title, readings }: { title: string; readings: Reading[] }): ReactNode {
  return (
    <div className="grid gap-1 rounded-md border bg-surface px-2.5 py-2 text-xs shadow-float">
      <p className="font-medium">{title}</p>
      {readings.map(({ name, colour, text }) => (
        <p key={name + colour} className="flex items-center gap-1.5">
          <Swatch colour={colour} />
          <span className="grow pr-3 text-muted">{name}</span>
          <span className="tabular-nums">{text}</span>
        </p>
      ))}
    </div>
  );
}
