import { type KeyRange, type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import type { Context } from '@/lib/context';
import { type Audience, type UntoldCause, whyUntold } from '@/policy/alerts/audience';
import { AUDIENCE_COLUMNS } from './default-mail';

type Failing = { appId: string; appName: string; endpoints: number };

export type Untold = Failing & { cause: UntoldCause };

// The first condition is that of the index of unwell lanes, so a healthy one is never read.
const READ_FAILING = `
  select app.id as "appId", app.name as "appName", failing.endpoints, ${AUDIENCE_COLUMNS}
  from (
    select (select app_id from teslim.endpoint where id = endpoint_id) as app_id, count(*)::int as endpoints
    from teslim.lane
    where state <> 'healthy' and state <> 'paused' and health #>> '{disabled,reason}' is distinct from 'manual'
    group by 1
  ) as failing, lateral (select * from teslim.application where id = failing.app_id limit 1) as app`;

/** The applications that have a failing endpoint, or one that its policy disabled, and nobody of their own who hears of it. */
export function listUntold(ctx: Context, request: PageRequest): Promise<Page<Untold>> {
  async function read({ order, past: { gt, lt }, take }: KeyRange): Promise<Untold[]> {
    const mail = Boolean(ctx.settings.smtpUrl);
    const untold = (await ctx.db.sql<Failing & Audience>(READ_FAILING))
      .flatMap((app) => {
        const cause = whyUntold(app, { mail });
        return cause && app.appId > (gt ?? '') && (!lt || app.appId < lt) ? { ...app, cause } : [];
      })
      .sort((a, b) => (a.appId < b.appId ? -1 : 1));
    return (order === 'asc' ? untold : untold.reverse()).slice(0, take);
  }
  return readPage({ ...request, order: 'ascending' }, ({ appId }) => appId, read);
}
