import { measureCosts } from '@/bench/costs';
import { digits, printResult } from '@/bench/figures';
import type { Stage } from '@/bench/stage';

export async function costs(stage: Stage): Promise<void> {
  const few = await measureCosts(stage, { applications: 500, deliveries: 10_000 });
  const many = await measureCosts(stage, { applications: 50_000, deliveries: 1_000_000 });
  const ratios = Object.entries(few).map(([name, small]) => {
    const large = many[name] ?? NaN;
    console.log(
      `  ${name.padEnd(60)}${[small, large, large / small].map((value) => digits(value).padStart(9)).join('')}`,
    );
    return large / small;
  });
  printResult('the most times the buffers', Math.max(...ratios));
}
