import { options } from './options';

/** The median of several runs, with the least and the most. */
export type Figure = { median: number; least: number; most: number };

export function percentile(samples: number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.min(samples.length - 1, Math.floor(samples.length * share))] ?? NaN;
}

/** Takes the contenders in turn, round after round, so that a slow spell of the machine falls on all of them. */
export async function interleave<Name extends string>(
  runs: Record<Name, () => Promise<number>>,
): Promise<Record<Name, Figure>> {
  const contenders = Object.entries<() => Promise<number>>(runs).map(([name, run]) => ({
    name,
    run,
    samples: [] as number[],
  }));
  for (let round = 0; round < options.rounds; round++)
    for (const { run, samples } of contenders) samples.push(await run());
  return Object.fromEntries(
    contenders.map(({ name, samples }) => [
      name,
      { median: percentile(samples, 0.5), least: Math.min(...samples), most: Math.max(...samples) },
    ]),
  ) as Record<Name, Figure>;
}

export function digits(value: number): string {
  return value.toLocaleString('en', { maximumSignificantDigits: 3 });
}

export function printFigures(figures: Record<string, Figure>, unit: string): void {
  for (const [name, { median, least, most }] of Object.entries(figures)) {
    console.log(`  ${name.padEnd(40)}${digits(median).padStart(8)} ${unit}  (${digits(least)} to ${digits(most)})`);
  }
}

export function printResult(name: string, value: number): void {
  console.log(`  => ${name}: ${digits(value)}`);
}

export function printRatio(name: string, figure: Figure, against: Figure): void {
  printResult(name, figure.median / against.median);
}
