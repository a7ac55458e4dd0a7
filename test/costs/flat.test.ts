import { expect, test } from 'vitest';
import { measureCosts } from '@/bench/costs';
import { openStage } from '@/bench/stage';
import { need } from '@/test/support/needs';

test('with eight times the data, no call reads three times the buffers', async ({ skip, onTestFinished }) => {
  need('postgresql', skip);
  const stage = await openStage();
  onTestFinished(stage.close);
  const few = await measureCosts(stage, { applications: 500, deliveries: 6000 });
  const many = await measureCosts(stage, { applications: 4000, deliveries: 48_000 });
  for (const name of Object.keys(few)) expect.soft(many[name] / few[name], name).toBeLessThan(3);
}, 300_000);
