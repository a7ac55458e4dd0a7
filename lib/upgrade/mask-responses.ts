import { randomUUID } from 'node:crypto';
import type { Database, Sql } from '@/lib/base/db/database';
import { BY_KEY } from '@/lib/base/db/planning';
import { Refusal } from '@/lib/base/errors';
import type { Vault } from '@/lib/base/secrets/vault';
import { echoesOf, maskEchoes } from '@/lib/engine/send/echoes';
import type { EndpointSecrets } from '@/lib/engine/send/endpoint-secrets';
import { secretsInHeader, secretsInRequests } from '@/lib/engine/send/request-secrets';

// Release 0.1 stored a response as it came, with whatever it quoted of the request's secrets.

type Headers = Record<string, string>;

/** An attempt whose request had custom headers. Those that release 0.1 did not mask are in the clear in `sent`. */
type Sent = { appId: string; endpointId: string; deliveryId: string; id: string; sent: Headers };

/** `head` is in base64. */
export type Quoting = Sent & { headers: Headers; head: string | null; cut: boolean };

const READ_SEALED = `
  select id, sealed from teslim.endpoint
  where (app_id, id) in (select * from unnest($1::text[], $2::text[]))`;

// One that has been erased meanwhile stays so.
const writeSql = (table: string, isAttempt: string): string => `
  update teslim.${table} set response_headers = $4, response_head = $5
  where app_id = $1 and ${isAttempt} and response_headers is not null`;

const WRITE = `
  with first as (${writeSql('finished_delivery', 'id = $2 and attempt_id = $3')})
  ${writeSql('separate_attempt', 'delivery_id = $2 and id = $3')}`;

// `teslim migrate` may run without TESLIM_SECRET. It leaves these notes, for a process that has it.
const IS_NOTE = `starts_with(name, 'unmasked:')`;
const LEAVE_NOTE = `insert into teslim.setting (name, value) values ('unmasked:' || $1, $2)`;

const TAKE_NOTE = `
  delete from teslim.setting where name = (select name from teslim.setting where ${IS_NOTE} limit 1 for update skip locked)
  returning value`;

const READ_NOTED = `
  select noted.*, a.* from json_to_recordset($1::json)
    as noted ("appId" text, "endpointId" text, "deliveryId" uuid, id uuid, sent json), lateral (
    select response_headers as headers, encode(response_head, 'base64') as head, response_cut as cut from teslim.attempt
    where app_id = "appId" and delivery_id = "deliveryId" and attempt.id = noted.id and response_headers is not null
  ) as a`;

async function secretsByEndpoint(sql: Sql, vault: Vault, attempts: Sent[]): Promise<Map<string, string[]>> {
  const owners = new Map(attempts.map(({ appId, endpointId }) => [endpointId, appId]));
  const rows = await sql<{ id: string; sealed: string }>(READ_SEALED, [[...owners.values()], [...owners.keys()]]);
  return new Map(rows.map(({ id, sealed }) => [id, secretsInRequests(vault.open<EndpointSecrets>(sealed))]));
}

async function mask(sql: Sql, vault: Vault, responses: Quoting[]): Promise<void> {
  const secrets = await secretsByEndpoint(sql, vault, responses);
  const known = new Map<string, string[]>();
  for (const { appId, endpointId, deliveryId, id, sent, headers, head, cut } of responses) {
    const key = endpointId + JSON.stringify(sent);
    const echoes =
      known.get(key) ??
      echoesOf([...(secrets.get(endpointId) ?? []), ...Object.entries(sent).flatMap(secretsInHeader)]);
    known.set(key, echoes);
    const masked = JSON.stringify(headers, (_, value: unknown) =>
      typeof value === 'string' ? maskEchoes(value, echoes) : value,
    );
    const bytes = head === null ? null : Buffer.from(head, 'base64').toString('latin1');
    const maskedBytes = bytes && maskEchoes(bytes, echoes, cut);
    if (masked === JSON.stringify(headers) && maskedBytes === bytes) continue;
    await sql(WRITE, [appId, deliveryId, id, masked, maskedBytes === null ? null : Buffer.from(maskedBytes, 'latin1')]);
  }
}

/** Masks these responses or, without the secret that opens their endpoints', leaves a note of them. */
export async function maskResponses(sql: Sql, vault: Vault | null, responses: Quoting[]): Promise<void> {
  if (responses.length === 0) return;
  try {
    if (vault) return await mask(sql, vault, responses);
  } catch (error) {
    if (!(error instanceof Refusal && error.reason === 'secret-unknown')) throw error;
  }
  const noted = responses.map(({ headers: _headers, head: _head, cut: _cut, ...attempt }): Sent => attempt);
  await sql(LEAVE_NOTE, [randomUUID(), JSON.stringify(noted)]);
}

export async function hasNotedResponses(sql: Sql): Promise<boolean> {
  return (await sql(`select from teslim.setting where ${IS_NOTE} limit 1`)).length > 0;
}

/** Masks the responses of one note. False if there was none. */
export function maskNotedResponses(db: Database, vault: Vault): Promise<boolean> {
  return db.sqlTransaction(async (sql) => {
    const [note] = await sql<{ value: string }>(TAKE_NOTE);
    if (note) await mask(sql, vault, await sql<Quoting>(READ_NOTED, [note.value]));
    return note !== undefined;
  }, BY_KEY);
}
