import { z } from 'zod';
import { route } from '@/api/route';
import { anyCase } from '@/api/schemas/common';
import { saveBranding } from '@/lib/applications/save-branding';
import { readBranding, readLogo } from '@/lib/base/branding';
import { fullColor } from '@/policy/brand-color';
import { LOGO_BYTES } from '@/policy/branding';
import { SECTIONS } from '@/policy/sections';
import { says } from '@/text/issues';

const section = z.enum(SECTIONS);
const text = z.string().trim();

const isPageUrl = (url: string): boolean => /^https?:\/\/[^/?#@]+([/?#]|$)/i.test(url) && URL.canParse(url);

const brandingIn = z
  .object({
    name: text
      .max(64)
      .regex(/^[^\p{Cc}\u2028\u2029]*$/u, says('not-one-line'))
      .nullish()
      .describe('In the place of the product’s own name'),
    logo: text.nullish().describe(`A base64 data: URL of a PNG, JPEG, WebP or SVG, up to ${LOGO_BYTES / 1024} KiB`),
    color: text
      .refine((color) => !color || fullColor(color), says('not-color'))
      .nullish()
      .describe('Such as #0a7d55. Each theme darkens or lightens it as far as text needs.'),
    returnUrl: text
      .max(2000)
      .refine((url) => !url || isPageUrl(url), says('not-return-url'))
      .nullish()
      .describe('The page of your product that the portal leads back to'),
    hidden: z.array(anyCase(section)).max(100).nullish().describe('Closed to everyone but operators, in the API too'),
  })
  .meta({ id: 'BrandingIn' });

const brandingOut = z
  .object({
    name: z.string().nullable(),
    logo: z.string().nullable(),
    color: z.string().nullable(),
    returnUrl: z.string().nullable(),
    hidden: z.array(section),
  })
  .meta({ id: 'BrandingOut' });
export type BrandingOut = z.infer<typeof brandingOut>;

export const brandingRoutes = [
  route({
    method: 'get',
    path: '/branding',
    summary: 'Get the name, logo and colour that the portal wears, and what it hides',
    access: 'public',
    response: brandingOut,
    handle: async ({ ctx }) => ({ ...(await readBranding(ctx)), logo: await readLogo(ctx) }),
  }),
  route({
    method: 'put',
    path: '/branding',
    summary: 'Set the branding. What is left out goes back to the default.',
    access: 'operator',
    audit: 'branding.updated',
    body: brandingIn,
    response: brandingOut,
    handle: ({ ctx, body: { name, logo, color, returnUrl, hidden } }) =>
      saveBranding(ctx, {
        name: name || null,
        logo: logo || null,
        color: fullColor(color ?? ''),
        returnUrl: returnUrl || null,
        hidden: SECTIONS.filter((each) => hidden?.includes(each)),
      }),
  }),
];
