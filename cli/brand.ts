import type { ServerResponse } from 'node:http';
import { NO_BRANDING, readBranding, readLogo } from '@/lib/base/branding';
import type { Context } from '@/lib/context';
import { type Brand, NO_BRAND } from '@/policy/branding';

export const LOGO_PATH = '/logo';

// A page has to say that the database is away, so it cannot wait for it.
const PATIENCE_MS = 500;

/** Gives the brand as it is now or, while the database does not answer, as it last was. */
export function brandReader(ctx: Context): () => Promise<Brand> {
  let known = NO_BRANDING;
  return async () => {
    await new Promise((resolve) => {
      const timer = setTimeout(resolve, PATIENCE_MS);
      readBranding(ctx)
        .then((branding) => resolve((known = branding)), resolve)
        .finally(() => clearTimeout(timer));
    });
    const { name, logoHash, ...rest } = known;
    const { headerPrefix } = ctx.settings;
    return { ...rest, name: name ?? NO_BRAND.name, logoUrl: logoHash && `${LOGO_PATH}?v=${logoHash}`, headerPrefix };
  };
}

export async function serveLogo(ctx: Context, response: ServerResponse): Promise<void> {
  const [, type, base64] = /^data:(.*?);base64,(.*)$/.exec((await readLogo(ctx)) ?? '') ?? [];
  if (!type || !base64) return void response.writeHead(404).end();
  response.writeHead(200, {
    'content-type': type,
    // An SVG that is opened by itself is a document. This one runs nothing, loads nothing and has no origin.
    'content-security-policy': `sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:`,
    'x-content-type-options': 'nosniff',
    'cache-control': 'public, max-age=86400',
  });
  response.end(Buffer.from(base64, 'base64'));
}
