import { hash } from 'node:crypto';
import { changesBetween, noteAudit } from '@/lib/audit/trail';
import { type Branding, BRANDING_ROW, LOGO_ROW, readBranding } from '@/lib/base/branding';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { judgeLogo, LOGO_BYTES } from '@/policy/branding';

export type BrandingFields = Omit<Branding, 'logoHash'> & { logo: string | null };

const STORE = `
  insert into teslim.setting (name, value) values ($1, $2), ($3, $4) on conflict (name) do update set value = excluded.value`;

/** The same picture, with the type that its content has. */
function checkLogo(given: string): string {
  const [, base64] = /^data:[^,]*;base64,(.*)$/is.exec(given) ?? [];
  const bytes = Buffer.from(base64 ?? '', 'base64');
  if (bytes.length > LOGO_BYTES) throw new Refusal('logo-too-large', { most: LOGO_BYTES / 1024 }).at('logo');
  const verdict = judgeLogo(bytes.toString('latin1'));
  if ('fault' in verdict) throw new Refusal(verdict.fault).at('logo');
  return `data:${verdict.type};base64,${bytes.toString('base64')}`;
}

/** Replaces the whole of it. */
export async function saveBranding(ctx: Context, { logo: given, ...fields }: BrandingFields): Promise<BrandingFields> {
  const logo = given ? checkLogo(given) : null;
  const branding: Branding = { ...fields, logoHash: logo && hash('sha256', logo).slice(0, 16) };
  await ctx.db.sqlTransaction(async (sql) => {
    const before = await readBranding({ db: { sql } });
    const changes = changesBetween(
      { ...before, logo: before.logoHash },
      { ...branding, logo: branding.logoHash },
      ['name', 'color', 'returnUrl', 'hidden'],
      ['logo'],
    );
    noteAudit(ctx, { changes });
    await sql(STORE, [BRANDING_ROW, JSON.stringify(branding), LOGO_ROW, logo ?? '']);
  });
  return { ...fields, logo };
}
