import { OWN_NAME } from '@/text/brand';
import { OWN_PREFIX } from './own-headers';
import type { Section } from './sections';

export const THEMES = ['system', 'light', 'dark'] as const;
export type Theme = (typeof THEMES)[number];

export const LOGO_BYTES = 256 * 1024;

/** What a page knows of the installation before it asks the API for anything. */
export type Brand = {
  name: string;
  logoUrl: string | null;
  color: string | null;
  returnUrl: string | null;
  hidden: Section[];
  headerPrefix: string;
};

export const NO_BRAND: Brand = {
  name: OWN_NAME,
  logoUrl: null,
  color: null,
  returnUrl: null,
  hidden: [],
  headerPrefix: OWN_PREFIX,
};

/** The server gives a page its `Brand` in this header of the request, since Next's bundle holds no database. */
export const BRAND_HEADER = 'x-teslim-brand';

/** How each kind of picture starts, with its bytes read as Latin-1. */
const STARTS = {
  'image/png': /^\x89PNG\r\n/,
  'image/jpeg': /^\xff\xd8\xff/,
  'image/webp': /^RIFF.{4}WEBP/s,
  'image/svg+xml': /^(\xef\xbb\xbf)?\s*<(\?xml|!--|!DOCTYPE svg|svg)\b/,
};

export const LOGO_TYPES = Object.keys(STARTS);

// Only so that the operator is told. What stops a script is that a logo is shown by <img>, and served in a sandbox.
const ACTIVE_SVG = /<(\w{1,40}:)?(script|foreignObject)\b|\son[a-z]{1,40}\s*=|javascript:/i;

/** A logo's type goes by its content, whatever its file was called. */
export function judgeLogo(latin1: string): { type: string } | { fault: 'not-logo' | 'logo-has-script' } {
  const type = Object.entries(STARTS).find(([, start]) => start.test(latin1))?.[0];
  if (type !== 'image/svg+xml') return type ? { type } : { fault: 'not-logo' };
  if (ACTIVE_SVG.test(latin1)) return { fault: 'logo-has-script' };
  // A browser draws no SVG that lacks its namespace.
  return latin1.includes('http://www.w3.org/2000/svg') ? { type } : { fault: 'not-logo' };
}
