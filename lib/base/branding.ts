import type { Context } from '@/lib/context';
import type { Section } from '@/policy/sections';
import { OWN_NAME } from '@/text/brand';

/** The logo has a row of its own, so that reading the rest stays cheap. */
export type Branding = {
  name: string | null;
  logoHash: string | null;
  color: string | null;
  returnUrl: string | null;
  hidden: Section[];
};

export const BRANDING_ROW = 'branding';
export const LOGO_ROW = 'branding-logo';

export const NO_BRANDING: Branding = { name: null, logoHash: null, color: null, returnUrl: null, hidden: [] };

type Source = { db: Pick<Context['db'], 'sql'> };

async function readRow({ db }: Source, name: string): Promise<string | null> {
  const [row] = await db.sql<{ value: string }>('select value from teslim.setting where name = $1', [name]);
  return row?.value || null;
}

/** Not cached: a section is closed from the next request on, in every process. */
export async function readBranding(source: Source): Promise<Branding> {
  const text = await readRow(source, BRANDING_ROW);
  return text ? (JSON.parse(text) as Branding) : NO_BRANDING;
}

export async function readBrandName(source: Source): Promise<string> {
  return (await readBranding(source)).name ?? OWN_NAME;
}

/** As a `data:` URL in base64. */
export function readLogo(source: Source): Promise<string | null> {
  return readRow(source, LOGO_ROW);
}
