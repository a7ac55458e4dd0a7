import type { Sql } from '@/lib/base/db/database';
import { awaitCommits } from '@/lib/base/db/nodes';
import { byIndex } from '@/lib/base/db/planning';
import { bringOverMessages } from '@/lib/upgrade/bring-over';
import { settlesAt } from '@/policy/retraction';
import { MINUTE_MS } from '@/policy/time';
import { type Content, filterValues, findText, LABELS, passesSql, searchable } from './filter';
import {
  commitTurn,
  type Counts,
  type Numbered,
  type Part,
  type Run,
  type TurnEnd,
  type Unpublished,
  type Unsettled,
} from './parts';
import { writeReceipts } from './receipts';
import { eraseLabels, type Found, messagesPerCommit, OF_MESSAGES, takeBack, takeUp } from './take-back';

const COUNT_PENDING = `select count(*)::int as stopped from teslim.pending_delivery d where ${OF_MESSAGES}`;

const ADD_UNSETTLED = `insert into teslim.retraction_part (app_id, retraction_id, stage, todo) values ($1, $2, 'settling', $3)`;

async function retractFound(run: Run, sql: Sql, appId: string, found: Found[]): Promise<Counts> {
  if (found.length === 0) return {};
  const { ctx, retraction } = run;
  const messageIds = found.map(({ id }) => id);
  if (retraction.dryRun) {
    const [pending] = await sql<Counts>(COUNT_PENDING, [appId, messageIds]);
    return { ...pending, ...(await writeReceipts(run, sql, appId, messageIds)) };
  }
  const { cancelled, busy } = await takeBack(ctx, sql, appId, messageIds, retraction);
  if (retraction.erase) await eraseLabels(sql, appId, found);
  const stopped = cancelled.length;
  if (busy.length === 0) return { stopped, ...(await writeReceipts(run, sql, appId, messageIds)) };
  const todo: Unsettled = {
    messageIds,
    cancelled,
    endpointIds: busy.map(({ endpointId }) => endpointId),
    settlesAt: Math.max(...busy.map(({ policy }) => settlesAt(policy, ctx.clock.now()))),
  };
  await sql(ADD_UNSETTLED, [appId, retraction.id, JSON.stringify(todo)]);
  return { stopped };
}

async function withText<Row extends Content & { id: string }>(run: Run, rows: Row[]): Promise<(Row & Found)[]> {
  const found = [];
  for (const row of rows) {
    const holding = await findText(run, row);
    if (holding) found.push({ ...row, holding });
  }
  return found;
}

const ENDPOINTS = '(select count(*)::int from teslim.endpoint where app_id = $1) as endpoints';

const LOOKED_AT = 2000;

// A message is given its time a little before its number, and by any of several processes.
const TIME_SLACK = `interval '${MINUTE_MS} ms'`;

// `reached` is the lowest number that it has looked at, or 0 if all below that are too old. With a recent `since`, an
// application that has long been quiet costs one row.
const LOOK = `
  with looked as materialized (
    select id, seq, created_at, coalesce(octet_length(payload), 0) as bytes, ${passesSql()} as passes
    from teslim.message m where app_id = $1 and seq <= $6 and (
      select coalesce(created_at >= $4::timestamptz - ${TIME_SLACK}, true) from teslim.message
      where app_id = $1 and seq <= $6 order by seq desc limit 1
    ) order by seq desc limit ${LOOKED_AT}
  )
  select case when count(*) < ${LOOKED_AT} or min(created_at) < $4::timestamptz - ${TIME_SLACK} then 0 else min(seq) end::float8 as reached,
    coalesce(json_agg(json_build_object('id', id, 'seq', seq, 'bytes', bytes) order by seq desc) filter (where passes), '[]') as passing,
    ${ENDPOINTS}
  from looked`;

type Looked = { reached: number; endpoints: number; passing: { id: string; seq: number; bytes: number }[] };

const READ_CONTENTS = `
  select id, seq::float8, payload, ${LABELS} as labels from teslim.message m where app_id = $1 and id = any($2::text[])`;

/** Takes back those of an application's next messages that match. */
export async function matchNumbered(run: Run, part: Part<Numbered>): Promise<TurnEnd> {
  const { ctx, retraction } = run;
  const { appId, todo } = part;
  const read = byIndex(ctx.db);
  const [looked] = await read<Looked>(LOOK, [...filterValues(appId, retraction), todo.upTo]);
  const { reached = 0, endpoints = 0, passing = [] } = looked ?? {};
  const searched = searchable(run, passing);
  const matching =
    run.holdsText && searched.length > 0
      ? await withText(
          run,
          await read<Content & Looked['passing'][number]>(READ_CONTENTS, [appId, searched.map(({ id }) => id)]),
        )
      : searched.map((message) => ({ ...message, holding: [] }));
  matching.sort((a, b) => b.seq - a.seq);
  const found = matching.slice(0, messagesPerCommit(endpoints));
  const upTo = (matching[found.length] ?? passing[searched.length])?.seq ?? Math.max(0, reached - 1);

  if (found.length > 0) await bringOverMessages(ctx, found);
  return commitTurn(run, part, upTo > 0 ? { upTo } : null, async (sql) => ({
    ...(await retractFound(run, sql, appId, found)),
    matched: found.length,
    workDone: todo.upTo - upTo,
  }));
}

// Such a message has no time until it is taken up, so it passes if any time from its commit to the call would.
const unpublishedSql = (id: string, rowId: string, refused: string, rest: string): string => `
  select ${id} as id, ${rowId}::text as "rowId", ${refused} as refused, coalesce(octet_length(payload), 0) as bytes,
    case when $8 then payload end as payload, ${LABELS} as labels
  from ${rest} and ${passesSql('$7::timestamptz', rowId === 'null' ? '$7' : 'least(added_at, $7)')}`;

const IN_OUTBOX = [
  'app_id = $1 and not refused',
  'app_id is not distinct from $1 and refused and failed_at is not null',
]
  .map((rows) =>
    unpublishedSql('message_id', 'id', 'refused', `teslim.outbox m where message_id = any($6::text[]) and ${rows}`),
  )
  .join(' union all ');

const TAKEN_UP = unpublishedSql(
  'id',
  'null',
  'false',
  'teslim.message m where app_id = $1 and id = any($6::text[]) and (seq > $9) is true',
);

type Candidate = Content & { id: string; rowId: string | null; refused: boolean; bytes: number };

async function readUnpublished(
  { ctx, retraction }: Run,
  { appId, todo }: Part<Unpublished>,
  ids: string[],
  payloads: boolean,
): Promise<Candidate[]> {
  const read = byIndex(ctx.db);
  const values = [...filterValues(appId, retraction), ids, retraction.createdAt, payloads];
  // In this order, so that a row which a worker moves meanwhile is seen in one table or in both.
  const waiting = await read<Candidate>(IN_OUTBOX, values);
  await awaitCommits(ctx.db.sql, appId);
  const stored = await read<Candidate>(TAKEN_UP, [...values, todo.past]);
  const isStored = ({ id }: Candidate): boolean => stored.some((message) => message.id === id);
  const inBoth = waiting.some(isStored) ? (await read<Candidate>(IN_OUTBOX, values)).filter(isStored) : [];
  return [...stored, ...waiting.filter((row) => !isStored(row)), ...inBoth];
}

/** Takes back those that match of the messages that had been committed from SQL, and not yet taken up. */
export async function matchUnpublished(run: Run, part: Part<Unpublished>): Promise<TurnEnd> {
  const { ctx, retraction } = run;
  const { appId, todo } = part;
  const passing = await readUnpublished(run, part, todo.ids, false);
  const [counted] = await ctx.db.sql<{ endpoints: number }>(`select ${ENDPOINTS}`, [appId]);
  const taken = searchable(run, passing).slice(0, messagesPerCommit(counted?.endpoints ?? 0));
  const ids = taken.map(({ id }) => id);
  const left = [...new Set(passing.map(({ id }) => id))].filter((id) => !ids.includes(id));
  const found = await withText(run, await readUnpublished(run, part, ids, retraction.byText));

  return commitTurn(run, part, left.length > 0 ? { ...todo, ids: left } : null, async (sql) => {
    if (!retraction.dryRun)
      await takeUp(
        ctx,
        sql,
        appId,
        found.flatMap(({ rowId }) => rowId ?? []),
      );
    // A row that was refused has the id of another message.
    const counts = await retractFound(
      run,
      sql,
      appId,
      found.filter(({ refused }) => !refused),
    );
    return { ...counts, matched: found.length, workDone: todo.ids.length - left.length };
  });
}
