import type { CSSProperties } from 'react';
import { accentOf } from '@/policy/brand-color';
import type { Brand } from '@/policy/branding';
import { OWN_NAME } from '@/text/brand';

export const OWN_COLOR = '#2445b5';

/** The variables of app/globals.css that a brand's colour replaces. */
export function colorsOf(color: string | null): CSSProperties | undefined {
  if (!color) return undefined;
  const [light, dark] = [accentOf(color, 'light'), accentOf(color, 'dark')];
  const both = (part: keyof typeof light): string => `light-dark(${light[part]}, ${dark[part]})`;
  return {
    '--color-accent': both('accent'),
    '--color-accent-soft': both('soft'),
    '--color-on-accent': both('onAccent'),
    '--stripe': both('accent'),
  } as CSSProperties;
}

/** It stands for a brand that has a name and no logo. */
export const initialOf = (name: string): string => [...name][0] ?? '';

export function iconOf({ name, logoUrl, color }: Brand): string {
  if (logoUrl) return logoUrl;
  const fill = accentOf(color ?? OWN_COLOR, 'light').accent;
  const shapes =
    name === OWN_NAME
      ? `<rect x="3" y="3" width="18" height="18" fill="${fill}" stroke="${fill}" stroke-width="4" stroke-linecap="round" stroke-dasharray="0 6"/><path d="m7.5 12.5 3 3 6-7" fill="none" stroke="#fff" stroke-width="2.2" stroke-linecap="round" stroke-linejoin="round"/>`
      : `<rect width="24" height="24" rx="6" fill="${fill}"/><text x="12" y="17.5" text-anchor="middle" font-family="sans-serif" font-size="16" font-weight="600" fill="#fff">&#${name.codePointAt(0)};</text>`;
  return `data:image/svg+xml,${encodeURIComponent(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">${shapes}</svg>`)}`;
}
