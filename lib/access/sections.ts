import { readBranding } from '@/lib/base/branding';
import { Refusal } from '@/lib/base/errors';
import { closedTo, type Section } from '@/policy/sections';
import type { Caller } from './caller';

type Source = Parameters<typeof readBranding>[0];

/** The sections that the branding hides from this caller. A key that is held to one application is the operator's too. */
export async function closedSections(source: Source, caller: Caller): Promise<Section[]> {
  return caller.operator || caller.keyApp ? [] : closedTo(caller, (await readBranding(source)).hidden);
}

export async function requireSection(source: Source, caller: Caller, section: Section): Promise<void> {
  if ((await closedSections(source, caller)).includes(section)) throw new Refusal('section-hidden', { section });
}
