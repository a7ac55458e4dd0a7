import { readBrandName } from '@/lib/base/branding';
import type { WaitingAlert } from '@/lib/base/db/generated/client';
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
  left join teslim.message m on m.app_id = a.id and m.id = $4 and t.name is not null
  where a.id = $1 and a.deleted_at is null`;

type Row = { name: string; url: string | null; highlights: Highlight[] | null; payload: string | null };

/** Reads what an alert names as it is now. Null once its application or its endpoint has been deleted. */
export async function lookUp(ctx: Context, waiting: WaitingAlert): Promise<Alert | null> {
  const facts = waiting.facts as AlertFacts;
  if (isAboutProxy(facts)) return { facts, app: { id: '', name: await readBrandName(ctx) }, url: null, highlights: [] };
  const endpointId = 'endpointId' in facts ? facts.endpointId : null;
  const message = facts.trigger === 'dead' ? [facts.eventType, facts.messageId] : [null, null];
  const [row] = await ctx.db.sql<Row>(LOOK_UP, [waiting.appId, endpointId, ...message]);
  if (!row || (endpointId && !row.url)) return null;
  const highlights = row.payload && row.highlights ? highlightsOf(row.payload, row.highlights) : [];
  return { facts, app: { id: waiting.appId, name: row.name }, url: row.url, highlights };
}
