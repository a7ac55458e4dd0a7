'use client';

import { createContext, use } from 'react';
import { MeContext } from '@/components/data/use-viewer';
import { type Brand, NO_BRAND } from '@/policy/branding';
import { closedTo, type Section } from '@/policy/sections';

export const BrandContext = createContext<Brand>(NO_BRAND);

/** On every page, signed in or not. */
export function useBrand(): Brand {
  return use(BrandContext);
}

/** Whether a section, or any other name, is open to the viewer. */
export function useIsOpen(): (name: string | undefined) => boolean {
  const closed = closedTo(use(MeContext) ?? { operator: false }, useBrand().hidden);
  return (name) => !closed.includes(name as Section);
}
