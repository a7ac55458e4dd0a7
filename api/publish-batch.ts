import type { RawJson } from '@/client/raw-json';
import { type Caller, isOutsideKey } from '@/lib/access/caller';
import type { ApplicationFields } from '@/lib/applications/create-application';
import { movedTo, Refusal } from '@/lib/base/errors';
import { Slices } from '@/lib/base/thread';
import { rowParser } from '@/lib/engine/publish/extract-payload';
import { publishMessages, publishRequest } from '@/lib/engine/publish/publish';
import type { Draft, Outcome, PublishedMessage } from '@/lib/engine/publish/store-drafts';
import { findApplicationIds } from '@/lib/engine/state/application-ids';
import { type Calling, ensureApplication } from './ensure-application';
import { errorOfPart, InvalidInput } from './errors';
import { checkStorable, parseInput } from './input';
import { applicationFieldsOf } from './schemas/application';
import type { ErrorOut } from './schemas/error';
import { type BatchRow, batchRowIn, keepMsOf } from './schemas/message';

/** `index` is its place in the batch. */
type Row = Draft & { index: number; application?: ApplicationFields };

function rowOf(caller: Caller, { appId, application, ...fields }: BatchRow, index: number): Row {
  if (isOutsideKey(caller, appId)) throw new Refusal('no-application', { app: appId }).at('appId');
  try {
    const made = application ? applicationFieldsOf(application) : undefined;
    return { ...fields, app: appId, keepMs: keepMsOf(fields), index, application: made };
  } catch (error) {
    return movedTo((path) => ['application', ...path])(error);
  }
}

/** Makes the applications that rows bring along, and gives the refusal of each row whose own cannot be made. */
async function ensureApplications(call: Calling, rows: Row[]): Promise<Map<number, Refusal>> {
  const refusals = new Map<number, Refusal>();
  const names = rows.flatMap(({ app, application }) => (application ? app : []));
  const existing = new Set(names.length > 0 ? (await findApplicationIds(call.ctx.db.sql, names)).keys() : []);
  for (const { app, application, index } of rows) {
    if (!application || existing.has(app)) continue;
    try {
      await ensureApplication(call, app, application, 'uid-not-app-id');
      existing.add(app);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refusals.set(index, error);
    }
  }
  return refusals;
}

/** All of the messages or none. */
export async function publishBatch(
  call: Calling,
  given: BatchRow[],
  key?: string,
  traceContext?: string,
): Promise<PublishedMessage[]> {
  const rows = given.map((row, index) => {
    try {
      return rowOf(call.caller, row, index);
    } catch (error) {
      return movedTo((path) => ['messages', index, ...path])(error);
    }
  });
  for (const [index, refusal] of await ensureApplications(call, rows))
    throw refusal.at('messages', index, ...refusal.path);
  if (traceContext) for (const row of rows) row.traceContext = traceContext;
  return publishMessages(call.ctx, rows, key).catch(movedTo((path) => (path.length > 0 ? ['messages', ...path] : [])));
}

async function readRows(caller: Caller, unread: RawJson[]): Promise<(Row | Refusal | InvalidInput)[]> {
  const [parse, slices] = [rowParser(['payload']), new Slices()];
  const rows = [];
  for (const [index, row] of unread.entries()) {
    if (slices.over) await slices.rest();
    try {
      const value = parse(row);
      if (row.text.includes('\\u')) checkStorable(value, []);
      rows.push(rowOf(caller, parseInput(batchRowIn, value, 'body'), index));
    } catch (error) {
      // That bound is the whole batch's, and the row that crosses it may be a good one.
      if (error instanceof Refusal && error.reason === 'too-many-values') throw error.at('messages');
      if (!(error instanceof Refusal || error instanceof InvalidInput)) throw error;
      rows.push(error);
    }
  }
  return rows;
}

/** The good rows, in one commit. Each of the others has its error in its place. */
export async function publishPartly(
  call: Calling,
  unread: RawJson[],
  idempotencyKey?: string,
  traceContext?: string,
): Promise<(PublishedMessage | { error: ErrorOut })[]> {
  const rows = await readRows(call.caller, unread);
  // A row whose application cannot be made stays among them, so that a retry has the same drafts whatever has changed.
  const drafts = rows.flatMap((row) => (row instanceof Error ? [] : row));
  if (traceContext) for (const draft of drafts) draft.traceContext = traceContext;
  const unmade = await ensureApplications(call, drafts);
  const outcomes = (await publishRequest(call.ctx, { drafts, idempotencyKey, partial: true })).reverse();

  return rows.map((row, index) => {
    if (row instanceof Error) return { error: errorOfPart(row, ['messages', index]) };
    const outcome = outcomes.pop() as Outcome;
    if (!(outcome instanceof Refusal)) return outcome;
    return { error: errorOfPart(unmade.get(index) ?? outcome.at(...outcome.path.slice(1)), ['messages', index]) };
  });
}
