import type { Sql } from '@/lib/base/db/database';
import { packId } from '@/lib/base/ids';
import type { Move } from './move-deliveries';

const INSERT = `
  insert into teslim.scripted_request (app_id, endpoint_id, delivery_id, attempt_id, sealed)
  select * from unnest($1::text[], $2::text[], $3::uuid[], $4::uuid[], $5::text[]) on conflict do nothing`;

/** Stores what scripts made of these moves' requests. */
export async function insertScripted(sql: Sql, moves: Move[]): Promise<void> {
  await sql(INSERT, [
    moves.map(({ appId }) => appId),
    moves.map(({ endpointId }) => endpointId),
    moves.map(({ delivery }) => packId('dlv', delivery.id)),
    moves.map(({ attempt }) => packId('atmpt', attempt?.id ?? '')),
    moves.map(({ attempt }) => attempt?.script?.sealed),
  ]);
}
