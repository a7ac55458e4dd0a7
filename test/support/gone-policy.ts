import { PRESETS } from '@/policy/presets';
import type { World } from './world';

/** Stores `standard` with the rule that a 410 disables, which is the shortest way to a disabled endpoint. Returns its name. */
export async function addGonePolicy(world: World): Promise<string> {
  const { standard } = PRESETS;
  await world.succeed('PUT', '/policy/gone', {
    ...standard,
    permanent: ['410'],
    disable: { ...standard.disable, onGone: true },
  });
  return 'gone';
}
