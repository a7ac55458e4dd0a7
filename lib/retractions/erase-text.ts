import { eraseAddress } from '@/lib/audit/erase-address';
import type { Sql } from '@/lib/base/db/database';
import { byIndex } from '@/lib/base/db/planning';
import { eraseAnswerKeys } from '@/lib/base/idempotency';
import { firstIdAt, packId, spellId } from '@/lib/base/ids';
import type { Attempt } from '@/lib/deliveries/read-rows';
import { responseText } from '@/lib/deliveries/response-text';
import { eraseContent, eraseResponses } from '@/lib/retention/erase';
import { OPERATIONAL_APP_ID } from '@/policy/operational';
import { type Content, filterValues, findText, LABELS, passesSql, searchable } from './filter';
import { copiesWithText } from './operational-copies';
import { addCounts, commitTurn, type Part, type Run, type TurnEnd, type Unsearched } from './parts';
import { lockApplicationLanes } from './take-back';

// A text can be where no published message has it: in a test's or a hook call's payload, or in what a receiver answered.

const PAGE = 500;

const NEXT_DELIVERIES = `
  select d.id, d.message_id as "messageId", d.kind in ('test', 'hook') as called, ${passesSql()} as passes,
    case when d.kind in ('test', 'hook') then coalesce(octet_length(m.payload), 0) else 0 end + d.attempt_count * 1024 as bytes
  from (select * from teslim.delivery where app_id = $1 and id > $6::uuid and id < $7::uuid order by id limit ${PAGE}) as d,
    lateral (select * from teslim.message where app_id = $1 and id = d.message_id limit 1) as m
  order by d.id`;

type Row = { id: string; messageId: string; called: boolean; passes: boolean; bytes: number };

const READ_CALLS = `select id, payload, ${LABELS} as labels from teslim.message m where app_id = $1 and id = any($2::text[])`;

const READ_RESPONSES = `
  select delivery_id as "deliveryId", response_head as "responseHead", response_headers as "responseHeaders", response_cut as "responseCut"
  from teslim.attempt where app_id = $1 and delivery_id = any($2::uuid[]) and (response_head is not null or response_headers is not null)`;

type Response = Pick<Attempt, 'deliveryId' | 'responseHead' | 'responseHeaders' | 'responseCut'>;

async function callsWithText(run: Run, appId: string, rows: Row[]): Promise<string[]> {
  const ids = rows.filter(({ called }) => called).map(({ messageId }) => messageId);
  if (!run.holdsText || ids.length === 0) return ids;
  const found = [];
  for (const call of await byIndex(run.ctx.db)<Content & { id: string }>(READ_CALLS, [appId, ids]))
    if (await findText(run, call)) found.push(call.id);
  return found;
}

async function answeredWithText({ ctx, holdsText }: Run, appId: string, rows: Row[]): Promise<string[]> {
  if (!holdsText || rows.length === 0) return [];
  const found = [];
  for (const response of await byIndex(ctx.db)<Response>(READ_RESPONSES, [appId, rows.map(({ id }) => id)])) {
    // As it is shown, and as it is stored: the text may be among bytes that are shown as binary.
    const forms = [responseText(response), String(response.responseHead), JSON.stringify(response.responseHeaders)];
    if (await holdsText([...new Set(forms)].join('\n'))) found.push(spellId('dlv', response.deliveryId));
  }
  return found;
}

/** Erases the calls and the responses that match, among an application's next deliveries. */
export async function searchPart(run: Run, part: Part<Unsearched>): Promise<TurnEnd> {
  const { ctx, retraction } = run;
  const { appId, todo } = part;
  const operational = appId === OPERATIONAL_APP_ID;
  // An event may have copied an eventId since the call, before its message was reached.
  const until = operational ? ctx.clock.now() : retraction.createdAt.getTime();
  const before = packId('dlv', firstIdAt('dlv', until + 1));
  const page = await byIndex(ctx.db)<Row>(NEXT_DELIVERIES, [...filterValues(appId, retraction), todo.after, before]);
  const searched = searchable(run, page);
  const passing = searched.filter(({ passes }) => passes);
  const [calls, answered] = operational
    ? [
        await copiesWithText(
          run,
          searched.map(({ messageId }) => messageId),
        ),
        [],
      ]
    : [await callsWithText(run, appId, passing), await answeredWithText(run, appId, passing)];
  const last = searched.length < page.length || page.length === PAGE ? searched.at(-1) : undefined;

  return commitTurn(run, part, last ? { after: last.id } : null, async (sql) => {
    if (calls.length + answered.length > 0) await lockApplicationLanes(sql, appId);
    if (calls.length > 0) await eraseContent(ctx, sql, appId, calls);
    if (answered.length > 0) await eraseResponses(sql, appId, answered);
    return { workDone: last ? 0 : 1 };
  });
}

const NEXT_ANSWERS = 'select key, sealed from teslim.idempotent_answer where key > $1 order by key limit 50';

/** Erases those of the next idempotent answers that hold the text, and says whether there were any to search. */
export async function searchAnswers(run: Run): Promise<boolean> {
  const { ctx, retraction, holdsText } = run;
  const answers = await ctx.db.sql<{ key: string; sealed: string | null }>(NEXT_ANSWERS, [retraction.answersAfter]);
  const last = answers.at(-1);
  if (!last || !holdsText) return false;
  const keys: string[] = [];
  for (const { key, sealed } of answers) {
    const text = sealed && ctx.vault.open<{ text?: string | null }>(sealed).text;
    if (text && (await holdsText(text))) keys.push(key);
  }
  await ctx.db.sqlTransaction(async (sql) => {
    if (keys.length > 0) await eraseAnswerKeys(ctx, sql, keys);
    await sql('update teslim.retraction set answers_after = $2 where id = $1', [retraction.id, last.key]);
    await addCounts(run, sql, { workDone: answers.length });
  });
  return true;
}

const ERASE_MENTIONS = `
  with tags as (
    update teslim.retraction set tag = '[erased]' where strpos(lower(tag), lower($2)) > 0 and (id = $1 or stage >= 'finished')
  )
  update teslim.hold set reason = '[erased]' where strpos(lower(reason), lower($2)) > 0`;

/** Last of all, where operators themselves have named it. */
export async function eraseMentions(sql: Sql, retractionId: string, text: string): Promise<void> {
  await sql(ERASE_MENTIONS, [retractionId, text]);
  await eraseAddress(sql, text);
}
