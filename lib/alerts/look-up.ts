import { readBrandName } from '@/lib/base/branding';
import type { WaitingAlert } from '@/lib/base/db/generated/client';
import { isNodeDown } from '@/lib/base/db/nodes';
import type { Context } from '@/lib/context';
import { type AlertFacts, isAboutProxy } from '@/policy/alerts/facts';
import { type Highlight, highlightsOf } from '@/policy/highlights';
import type { Alert } from './text/describe';

// The payload is read only where there are highlights to take from it.
const LOOK_UP = `
  select a.name, e.url, t.highlights, m.payload
  from teslim.application a
  left join teslim.endpoint e on e.app_id = $1 and e.id = $2 and e.deleted_at is null
  left join teslim.event_type t on t.name = $3 and t.highlights <> '[]'
  left join teslim.message m on m.app_id = $1 and m.id = $4 and t.name is not null
  where a.id = $1 and a.deleted_at is null`;

type Row = { name: string; url: string | null; highlights: Highlight[] | null; payload: string | null };

// The endpoint's id stands in for its URL.
const LOOK_UP_NAME = `
  select name, $2::text as url, null as highlights, null as payload from teslim.application where id = $1 and deleted_at is null`;

/** Reads what an alert names as it is now. Null once its application or its endpoint has been deleted. */
export async function lookUp(ctx: Context, waiting: WaitingAlert): Promise<Alert | null> {
  const facts = waiting.facts as AlertFacts;
  if (isAboutProxy(facts)) return { facts, app: { id: '', name: await readBrandName(ctx) }, url: null, highlights: [] };
  const endpointId = 'endpointId' in facts ? facts.endpointId : null;
  const message = facts.trigger === 'dead' ? [facts.eventType, facts.messageId] : [null, null];
  const [row] = await ctx.db
    .sql<Row>(LOOK_UP, [waiting.appId, endpointId, ...message])
    .catch(async (error: unknown) => {
      // An operator's channel would otherwise tell of no application until this one's node is back.
      if (!(await isNodeDown(ctx.db, waiting.appId))) throw error;
      return ctx.db.sql<Row>(LOOK_UP_NAME, [waiting.appId, endpointId]);
    });
  if (!row || (endpointId && !row.url)) return null;
  const highlights = row.payload && row.highlights ? highlightsOf(row.payload, row.highlights) : [];
  return { facts, app: { id: waiting.appId, name: row.name }, url: row.url, highlights };
}
