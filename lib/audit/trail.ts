import { isDeepStrictEqual } from 'node:util';
import type { Database, Sql } from '@/lib/base/db/database';
import { hasWritten } from '@/lib/base/db/nodes';
import { processOf } from '@/lib/base/per-context';
import type { Context } from '@/lib/context';
import { CHANGED, type Changes } from '@/policy/audit';
import { type Entry, writeEntry } from './write-entry';

/** What only the code that makes a change knows of it. */
export type Note = Partial<Pick<Entry, 'actor' | 'appId' | 'targetId' | 'edits' | 'readers'>> & {
  /** They add up, and take the place of what the request named. If there are none in the end, there is no entry. */
  changes?: Changes;
  /** Turns an action `….updated` into `….created`. */
  created?: true;
};

type Trail = { note: Note; written: boolean };

const trails = new WeakMap<Context, Trail>();

/** Adds to the entry of the call that `ctx` belongs to, before its transaction ends. Outside of one, it does nothing. */
export function noteAudit(ctx: Context, note: Note): void {
  const trail = trails.get(ctx);
  if (!trail) return;
  const changes = (note.changes ?? trail.note.changes) && { ...trail.note.changes, ...note.changes };
  const edits = note.edits ? [...(trail.note.edits ?? []), ...note.edits] : trail.note.edits;
  trail.note = { ...trail.note, ...note, changes, edits };
}

/** For a call that may turn out to change nothing. It leaves an entry only if changes are noted too. */
export function noteUnchanged(ctx: Context): void {
  noteAudit(ctx, { changes: {} });
}

type Fields = Record<string, unknown>;

const isEmpty = (value: unknown): boolean => [null, '', [], {}].some((empty) => isDeepStrictEqual(value, empty));

/** Those of the `shown` and the `secret` fields that `after` has and that differ. `before` is null for something new. */
export function changesBetween(before: Fields | null, after: Fields, shown: string[], secret: string[] = []): Changes {
  const differs = (name: string): boolean =>
    after[name] !== undefined &&
    (before ? !isDeepStrictEqual(before[name] ?? null, after[name]) : !isEmpty(after[name]));
  return Object.fromEntries([
    ...shown.filter(differs).map((name) => [name, { from: before?.[name], to: after[name] }]),
    ...secret.filter(differs).map((name) => [name, CHANGED]),
  ]) as Changes;
}

function idOf(result: unknown): string | null {
  const id = (result as { id?: unknown } | null | undefined)?.id;
  return typeof id === 'string' ? id : null;
}

/**
 * Runs `work` so that it leaves one entry. The first of its transactions that writes commits the entry too, so neither
 * is ever stored without the other. Work that has none, such as reading a secret, gets its entry before it returns.
 * What makes something has that for its target: the `id` of what the transaction returns.
 */
export async function withAudit<T>(base: Context, entry: Entry, work: (ctx: Context) => Promise<T> | T): Promise<T> {
  const trail: Trail = { note: {}, written: false };

  async function write(sql: Sql, result: unknown, always: boolean): Promise<boolean> {
    const { created, changes, ...noted } = trail.note;
    if (trail.written || (changes && Object.keys(changes).length === 0)) return false;
    const action = created ? entry.action.replace(/\.updated$/, '.created') : entry.action;
    const targetId = entry.targetId ?? idOf(result);
    const whole = { ...entry, action, targetId, changes: changes ?? entry.changes, ...noted };
    // A transaction that has only read is not the change.
    if (!always && !(await hasWritten(base.db, sql, whole.appId))) return false;
    return writeEntry(sql, whole, base.clock.now());
  }

  async function carry<Result>(
    begin: (end: (sql: Sql, result: Result) => Promise<Result>) => Promise<Result>,
  ): Promise<Result> {
    const before = trail.note;
    let carried = false;
    try {
      const result = await begin(async (sql, done) => {
        carried = await write(sql, done, false);
        return done;
      });
      trail.written ||= carried;
      return result;
    } catch (error) {
      trail.note = before;
      throw error;
    }
  }

  const db: Database = {
    ...base.db,
    transaction: (change) => carry((end) => base.db.transaction(async (tx) => end(tx.sql, await change(tx)))),
    sqlTransaction: (change, planning) =>
      carry((end) => base.db.sqlTransaction(async (sql) => end(sql, await change(sql)), planning)),
  };
  const ctx: Context = { ...base, db, process: processOf(base) };
  trails.set(ctx, trail);
  try {
    const result = await work(ctx);
    await write(base.db.sql, result, true);
    return result;
  } finally {
    // Whatever the call has left running is no part of it.
    trail.written = true;
  }
}
