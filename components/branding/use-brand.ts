'use client';

import { createContext, use } from 'react';
import { MeContext } from '@/components/data/use-viewer';
import { type Brand, NO_BRAND } from '@/policy/branding';
import { closedTo, type Section } from '@/policy/sections';
import { OWN_NAME } from '@/text/brand';

export const BrandContext = createContext<Brand>(NO_BRAND);

/** On every page, signed in or not. */
export function useBrand(): Brand {
  return use(BrandContext);
}

/** For a text that may name a setting or a command. An operator can act on those, so the brand hides none from them. */
export function useBrandForViewer(): string {
  const { name } = useBrand();
  return use(MeContext)?.operator ? OWN_NAME : name;
}

/** Whether a section, or any other name, is open to the viewer. */
export function useIsOpen(): (name: string | undefined) => boolean {
  const closed = closedTo(use(MeContext) ?? { operator: false }, useBrand().hidden);
  return (name) => !closed.includes(name as Section);
}
