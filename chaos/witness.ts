import type pg from 'pg';
import { ALLOW_TRIGGERS, isDistributed } from '@/lib/base/db/place-tables';
import { splitStatements } from '@/lib/base/db/statements';
import { spellId } from '@/lib/base/ids';
import type { Delivery, Ending, Ledger } from './ledger';

function stateOf(row: string): string {
  return `concat_ws(' ', ${row}.status, case when ${row}.status in ('dead', 'skipped') then ${row}.reason end)`;
}

function instantOf(time: string): string {
  return `floor(date_part('epoch', ${time}) * 1000)`;
}

const CREATE_TABLE = `
  set local default_tablespace = pg_default;
  create schema chaos;
  create table chaos.ending (app_id text collate "C", seq bigserial, delivery_id text, state text, at float8, primary key (app_id, seq));
  create index on chaos.ending (at)`;

const DISTRIBUTE = `select create_distributed_table('chaos.ending', 'app_id', colocate_with => 'teslim.endpoint')`;

// It sees every write, however soon another follows. A cancelled delivery still counts a late attempt, which is no change of state.
const WATCH = `
  create function chaos.note_ending() returns trigger language plpgsql as $$ begin
    insert into chaos.ending (app_id, delivery_id, state, at) values (new.app_id, new.id, ${stateOf('new')}, ${instantOf('clock_timestamp()')});
    return null;
  end $$;
  create trigger note_ending after insert on teslim.finished_delivery for each row execute function chaos.note_ending();
  create trigger note_change after update on teslim.finished_delivery for each row
  when ((old.status, old.reason, old.finished_at) is distinct from (new.status, new.reason, new.finished_at))
  execute function chaos.note_ending()`;

const READ_ENDINGS =
  'select seq, delivery_id as "deliveryId", state, at from chaos.ending where at >= $1 order by at, seq';

const READ_DELIVERIES = `
  select delivery.id, message.event_id::int as n, endpoint.uid as endpoint, ${stateOf('delivery')} as state
  from teslim.delivery
  join teslim.endpoint on endpoint.app_id = delivery.app_id and endpoint.id = delivery.endpoint_id
  join teslim.message on message.app_id = delivery.app_id and message.id = delivery.message_id`;

const COUNT_UNFINISHED = `
  select (select count(*)::int from teslim.pending_delivery) as pending,
    (select count(*)::int from teslim.outbox) as outbox`;

/** Reads the database's side of the ledger. */
export class Witness {
  /** Kept out here, so that a final state which a crash takes back is still known. */
  private readonly endings = new Map<string, Ending>();
  private lastAt = 0;

  constructor(private readonly pool: pg.Pool) {}

  async install(): Promise<void> {
    await this.pool.query(CREATE_TABLE);
    if (await isDistributed(this.pool)) await this.pool.query(DISTRIBUTE);
    const client = await this.pool.connect();
    try {
      for (const statement of ['begin', ALLOW_TRIGGERS, ...splitStatements(WATCH), 'commit'])
        await client.query(statement);
    } finally {
      client.release(true);
    }
  }

  /** It may pass over a row that commits late. The last reading starts from the beginning. */
  async look(since = this.lastAt): Promise<void> {
    const { rows } = await this.pool.query<Ending & { seq: string }>(READ_ENDINGS, [since]);
    for (const { seq, ...ending } of rows)
      this.endings.set(`${seq} ${ending.deliveryId} ${ending.at}`, {
        ...ending,
        deliveryId: spellId('dlv', ending.deliveryId),
      });
    this.lastAt = rows.at(-1)?.at ?? this.lastAt;
  }

  async countUnfinished(): Promise<{ pending: number; outbox: number }> {
    return (await this.pool.query(COUNT_UNFINISHED)).rows[0];
  }

  async testify(): Promise<Pick<Ledger, 'endings' | 'deliveries' | 'outboxRows'>> {
    await this.look(0);
    return {
      endings: [...this.endings.values()].sort((a, b) => a.at - b.at),
      deliveries: (await this.pool.query<Delivery>(READ_DELIVERIES)).rows.map((row) => ({
        ...row,
        id: spellId('dlv', row.id),
      })),
      outboxRows: (await this.countUnfinished()).outbox,
    };
  }
}
