import { hashToken } from '@/lib/access/bearer-token';
import { firstInOrder } from '@/lib/base/db/across-shards';
import type { Database } from '@/lib/base/db/database';
import { type KeyRange, type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import { byIndex } from '@/lib/base/db/planning';
import { everyShard, inShard } from '@/lib/base/db/shards';
import type { Context } from '@/lib/context';
import { type Audience, type UntoldCause, whyUntold } from '@/policy/alerts/audience';
import { AUDIENCE_COLUMNS } from './default-mail';

type Failing = { appId: string; appName: string; endpoints: number };

type Row = Failing & Audience & { failedRecipients: string[] };

export type Untold = Failing & { cause: UntoldCause };

const LOOKED_AT = 200;

// A healthy lane is never read.
const failingSql = (order: KeyRange['order']): string => `
  select app_id as "appId", count(*)::int as endpoints from teslim.unwell_lane u
  where app_id ${order === 'asc' ? '>' : '<'} $1 and ${inShard('$3')} and (
    select state <> 'paused' and health #>> '{disabled,reason}' is distinct from 'manual'
    from teslim.lane where app_id = u.app_id and endpoint_id = u.endpoint_id and ${inShard('$3')}
  ) group by 1 order by 1 ${order} limit $2`;

const READ_AUDIENCES = `
  select app.id as "appId", app.name as "appName", failing.endpoints, ${AUDIENCE_COLUMNS}, array(
    select recipient from teslim.alert_channel where app_id = app.id and recipient is not null and last_error is not null
  ) as "failedRecipients"
  from unnest($1::text[], $2::int[]) with ordinality as failing(app_id, endpoints, place),
    lateral (select * from teslim.application where id = failing.app_id limit 1) as app
  order by failing.place`;

async function readFailing(db: Database, order: KeyRange['order'], from: string, take: number): Promise<Row[]> {
  const read = byIndex(db);
  const answers = await everyShard(db, (appIds) =>
    read<Omit<Failing, 'appName'>>(failingSql(order), [from, take, appIds]),
  );
  const failing = firstInOrder(answers, ({ appId }) => [appId], { order, take });
  return read(READ_AUDIENCES, [failing.map(({ appId }) => appId), failing.map(({ endpoints }) => endpoints)]);
}

/** The applications that have a failing endpoint, or one that its policy disabled, and nobody of their own who hears of it. */
export function listUntold(ctx: Context, request: PageRequest): Promise<Page<Untold>> {
  async function read({ order, past: { gt, lt }, take }: KeyRange): Promise<Untold[]> {
    const mail = Boolean(ctx.settings.smtpUrl);
    const untold: Untold[] = [];
    for (let [from, limit] = [gt ?? lt ?? '', take]; ; limit = LOOKED_AT) {
      const failing = await readFailing(ctx.db, order, from, limit);
      for (const app of failing) {
        const cause = whyUntold(app, {
          mail,
          hasFailed: (address) => app.failedRecipients.includes(hashToken(address)),
        });
        if (cause) untold.push({ ...app, cause });
      }
      const last = failing[limit - 1];
      if (!last || untold.length >= take) return untold.slice(0, take);
      from = last.appId;
    }
  }
  return readPage({ ...request, order: 'ascending' }, ({ appId }) => appId, read);
}
