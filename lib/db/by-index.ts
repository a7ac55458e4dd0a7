import type { Database, Sql } from './database';
import { BY_INDEX } from './planning';

/** Runs each statement under `BY_INDEX`. */
export function byIndex(db: Database): Sql {
  return <Row>(text: string, values?: unknown[]): Promise<Row[]> =>
    db.sqlTransaction((sql) => sql<Row>(text, values), BY_INDEX);
}
