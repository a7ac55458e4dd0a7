import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';

const where = { name: 'catalog-public' };

export async function isCatalogPublic({ db }: Context): Promise<boolean> {
  return (await db.prisma.setting.count({ where })) > 0;
}

export async function requirePublicCatalog(ctx: Context): Promise<void> {
  if (!(await isCatalogPublic(ctx))) throw new Refusal('catalog-private');
}

export async function setCatalogPublic({ db }: Context, wanted: boolean): Promise<void> {
  await db.transaction(({ prisma: { setting } }) =>
    wanted
      ? setting.createMany({ data: { ...where, value: 'true' }, skipDuplicates: true })
      : setting.deleteMany({ where }),
  );
}
