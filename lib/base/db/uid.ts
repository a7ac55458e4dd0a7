import { Refusal } from '@/lib/base/errors';
import { isUniqueViolation } from './faults';

/** An application's or an endpoint's id. A uid may not look like one, or a path could mean two things. */
export const ID_FORM = /^(app|ep)_[0-9A-HJKMNP-TV-Z]{26}$/;

export function checkUid(uid: string | null | undefined): void {
  if (uid && ID_FORM.test(uid)) throw new Refusal('uid-like-id').at('uid');
}

/** Runs a write that sets `uid`, and says so if another `thing` has it. */
export async function withUid<T>(thing: string, uid: string | null | undefined, write: () => Promise<T>): Promise<T> {
  checkUid(uid);
  try {
    return await write();
  } catch (error) {
    if (uid && isUniqueViolation(error)) throw new Refusal('uid-taken', { thing, uid });
    throw error;
  }
}

/** The uid of the row that a PUT creates, where its path `named` none that exists. */
export function uidOfNew(named: string, given: string | null | undefined): string {
  if (ID_FORM.test(named)) throw new Refusal('no-such-id', { id: named });
  return given ?? named;
}

type Upsert<Row> = {
  find(): Promise<Row | null>;
  create(): Promise<Row>;
  /** What to do with a row that exists. By default, nothing. */
  update?(row: Row): Promise<Row>;
};

/** Of several callers that create the same row at once, one does, and the others find it. */
export async function findOrCreate<Row>(steps: Upsert<Row>): Promise<{ row: Row; created: boolean }> {
  let row = await steps.find();
  if (!row) {
    try {
      return { row: await steps.create(), created: true };
    } catch (error) {
      row = error instanceof Refusal && error.kind === 'conflict' ? await steps.find() : null;
      if (!row) throw error;
    }
  }
  return { row: (await steps.update?.(row)) ?? row, created: false };
}
