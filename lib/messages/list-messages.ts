import type { Scope } from '@/lib/access/scope';
import type { Database } from '@/lib/base/db/database';
import { invalidIterator, type KeyRange, type Page, type PageRequest, readPage } from '@/lib/base/db/paging';
import { byIndex } from '@/lib/base/db/planning';
import { inShard, onlyApp } from '@/lib/base/db/shards';
import type { Context } from '@/lib/context';
import { type ListedMessage, markErased } from './mark-erased';

type Filter = {
  channel?: string;
  tag?: string;
  eventTypes?: string[];
  before?: Date;
  after?: Date;
  withContent: boolean;
};

type Order = KeyRange['order'];
type Row = { id: string; seq: string; labelled: boolean };

const LOOKED_AT = 500;

const HAS_LABELS = `(tags @> $6::text[] and channels @> $7::text[])`;

const firstSql = (order: Order, from: string, condition: string): string => `
  select id, seq, ${HAS_LABELS} as labelled from ${from} where ${condition} and seq ${order === 'asc' ? '>' : '<'} $2
    and coalesce(created_at >= $4, true) and coalesce(created_at < $5, true) and coalesce(event_type = any($8::text[]), true)
  order by seq ${order} limit $3`;

// Each leaves the planner one index: see lib/engine/state/ranges.ts.
const IN_SHARD = inShard(onlyApp('$1'));
const OWN = 'app_id is not distinct from $1';
const OF_TYPE = `teslim.range_key(app_id, event_type) = teslim.range_key($1, type) and ${OWN} and event_type = type and ${IN_SHARD}`;
const LABELLED = `(
  select id, seq, app_id, event_type, tags, channels, created_at from teslim.message
  where (tags <> '{}' or channels <> '{}') and teslim.label_keys(app_id, tags, channels) @> teslim.label_keys($1, $6, $7)
    and ${IN_SHARD} offset 0
) as message`;

// A GIN index serves no other kind of scan, and a cluster's nodes have this one off.
const BY_BITMAP = 'set local enable_bitmapscan = on';

const allSql = (order: Order): string => firstSql(order, 'teslim.message', 'app_id = $1');
const byLabelSql = (order: Order): string => firstSql(order, LABELLED, `${OWN} and ${HAS_LABELS}`);
const byTypeSql = (order: Order): string => `
  select found.* from unnest($8::text[]) as type, lateral (${firstSql(order, 'teslim.message', OF_TYPE)}) as found
  order by seq ${order} limit $3`;

function seqOf(key: string): string {
  if (!/^\d{1,18}$/.test(key)) throw invalidIterator();
  return key;
}

/** The index of tags and channels has no order, so it is asked only once the messages next in line have stopped matching. */
async function findIds(
  db: Database,
  appId: string,
  filter: Filter,
  { order, past, take }: KeyRange,
): Promise<string[]> {
  const labels = [filter.tag, filter.channel].map((label) => (label === undefined ? [] : [label]));
  const types = filter.eventTypes && [...new Set(filter.eventTypes)];
  const valuesOf = (from: string, limit: number): unknown[] => [
    appId,
    from,
    limit,
    filter.after,
    filter.before,
    ...labels,
    types,
  ];
  const limit = labels.flat().length > 0 ? LOOKED_AT : take;
  const found: Row[] = [];
  for (let from = seqOf(past.gt ?? past.lt ?? (order === 'asc' ? '0' : '9'.repeat(18))); found.length < take;) {
    const rows = await byIndex(db)<Row>((types ? byTypeSql : allSql)(order), valuesOf(from, limit));
    const matching = rows.filter(({ labelled }) => labelled);
    found.push(...matching);
    const last = rows[limit - 1];
    if (!last) break;
    from = last.seq;
    if (matching.length > 0) continue;
    found.push(...(await db.sqlTransaction((sql) => sql<Row>(byLabelSql(order), valuesOf(from, take)), BY_BITMAP)));
    break;
  }
  return found.slice(0, take).map(({ id }) => id);
}

/** What was published, newest first. Notices, tests and hook calls have no number, and are left out. */
export async function listMessages(
  ctx: Context,
  { app }: Scope,
  filter: Filter,
  request: PageRequest,
): Promise<Page<ListedMessage>> {
  return readPage<ListedMessage>(
    request,
    ({ seq }) => String(seq),
    async (range) => {
      const ids = await findIds(ctx.db, app.id, filter, range);
      const messages = await ctx.db.prisma.message.findMany({
        where: { appId: app.id, id: { in: ids } },
        omit: { payload: !filter.withContent },
      });
      messages.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
      return markErased(ctx, app.id, messages);
    },
  );
}
