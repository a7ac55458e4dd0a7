import type { AnyEvents, SqlMessage } from './message';
import { stringifyJson } from './raw-json';

/** Prisma's `tx`, or a `pg` client on which you have begun a transaction. */
export type Transaction =
  | { $queryRawUnsafe(query: string, ...values: unknown[]): PromiseLike<unknown> }
  | { query(text: string, values: unknown[]): PromiseLike<{ rows: unknown[] }> };

const PUBLISH = `select teslim.publish($1::text, $2::text, $3::text, $4::text, channels => $5::text[], tags => $6::text[],
  ordering_key => $7::text, id => $8::text, if_exists => $9::boolean) as id`;

/** Publishes in your own transaction, on the database that Teslim shares, and gives the message's id. A rollback sends nothing. */
export function publishIn<Events = AnyEvents>(
  tx: Transaction,
  message: SqlMessage<NoInfer<Events>> & { ifExists?: false },
): Promise<string>;
export function publishIn<Events = AnyEvents>(
  tx: Transaction,
  message: SqlMessage<NoInfer<Events>>,
): Promise<string | null>;
export async function publishIn(tx: Transaction, message: SqlMessage): Promise<string | null> {
  const { appId, eventType, payload, eventId, channels, tags, orderingKey, id, ifExists = false, ...others } = message;
  for (const [name, value] of Object.entries(others))
    if (value != null) throw new TypeError(`publishIn does not take ${name}.`);
  const text = payload === undefined ? null : stringifyJson(payload);
  const values = [appId, eventType, text, eventId, channels, tags, orderingKey, id, ifExists].map(
    (value) => value ?? null,
  );
  const rows =
    '$queryRawUnsafe' in tx ? await tx.$queryRawUnsafe(PUBLISH, ...values) : (await tx.query(PUBLISH, values)).rows;
  return (rows as [{ id: string | null }])[0].id;
}
