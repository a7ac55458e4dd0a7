import { perContext } from '@/lib/base/per-context';
import type { Context } from '@/lib/context';
import { catalogVersion } from '@/lib/engine/publish/validation/rules';
import { listEventTypes } from './catalog';
import { writeSpec } from './openapi/on-thread';
import type { Listed } from './openapi/write-webhooks';

const latestOf = perContext((): { key?: string; text?: Promise<string> } => ({}));

async function write(ctx: Context, title: string): Promise<string> {
  const types: Listed[] = [];
  for (let iterator: string | undefined, done = false; !done;) {
    const page = await listEventTypes(ctx, false, { limit: 50, order: 'ascending', iterator, with_content: true });
    types.push(...page.data);
    [iterator, done] = [page.iterator ?? undefined, page.done];
  }
  return writeSpec({ title, types });
}

/** The types that are not archived, as an OpenAPI document. It is made once for each state of the catalog. */
export async function exportCatalog(ctx: Context, title: string): Promise<string> {
  const latest = latestOf(ctx);
  const key = `${await catalogVersion(ctx)} ${title}`;
  if (latest.key !== key || !latest.text) Object.assign(latest, { key, text: write(ctx, title) });
  return (latest.text as Promise<string>).catch((error: unknown) => {
    latest.key = undefined;
    throw error;
  });
}
