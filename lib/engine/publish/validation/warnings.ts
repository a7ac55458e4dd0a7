import { hash } from 'node:crypto';
import { perContext } from '@/lib/base/per-context';
import type { Context } from '@/lib/context';
import { MAX_WARNINGS } from '@/policy/schemas/limits';
import { SECOND_MS } from '@/policy/time';
import type { Because } from '@/text/issues';

type Warned = { appId: string; id: string; eventType: string };
type Row = Because & { eventType: string; count: number; appId: string; msgId: string };

const WRITES_EVERY_MS = SECOND_MS;

// In the order of their ids, so that two processes do not deadlock.
const ADD = `
  insert into teslim.catalog_warning as known (id, event_type, reason, params, count, first_at, last_at, last_app_id, last_msg_id)
  select id, "eventType", reason, params, count, $2, $2, "appId", "msgId" from json_to_recordset($1::json)
    as given(id text, "eventType" text, reason text, params jsonb, count bigint, "appId" text, "msgId" text)
  order by id
  on conflict (id) do update set count = known.count + excluded.count, last_at = excluded.last_at,
    last_app_id = excluded.last_app_id, last_msg_id = excluded.last_msg_id`;

const TRIM = `
  delete from teslim.catalog_warning where id in (
    select id from teslim.catalog_warning where id in (
      select id from (
        select id, row_number() over (partition by reason = 'no-event-type' order by last_at desc, id) as place
        from teslim.catalog_warning
      ) as ranked where place > ${MAX_WARNINGS}
    ) for update skip locked)`;

/** Counts warnings in memory, and writes them at most once a second. */
class WarningLog {
  private readonly unwritten = new Map<string, Row>();
  private readonly finding = new Set<Promise<void>>();
  private written = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly ctx: Context) {}

  /** For work in the background that may `add` some. */
  follow(work: Promise<void>): void {
    const followed = work
      .catch((err: unknown) => this.ctx.log.warn({ err }, 'Could not check messages against the catalog'))
      .finally(() => this.finding.delete(followed));
    this.finding.add(followed);
  }

  add({ appId, id, eventType }: Warned, { reason, params }: Because): void {
    const key = JSON.stringify([eventType, reason, params]);
    const count = (this.unwritten.get(key)?.count ?? 0) + 1;
    if (count === 1 && this.unwritten.size >= 10 * MAX_WARNINGS) return;
    this.unwritten.set(key, { eventType, reason, params, count, appId, msgId: id });
    this.timer ??= setTimeout(() => void this.flush(), WRITES_EVERY_MS).unref();
  }

  /** Stores the warnings of all that has been published so far. */
  async finish(): Promise<void> {
    await Promise.all(this.finding);
    await this.flush();
  }

  private flush(): Promise<void> {
    return (this.written = this.written.then(() => this.write()));
  }

  private async write(): Promise<void> {
    const { db, clock, log } = this.ctx;
    const rows = [...this.unwritten].map(([key, row]) => ({ ...row, id: hash('sha256', key).slice(0, 32) }));
    this.unwritten.clear();
    clearTimeout(this.timer);
    this.timer = undefined;
    if (rows.length === 0) return;
    try {
      await db.sql(ADD, [JSON.stringify(rows), new Date(clock.now())]);
      await db.sql(TRIM);
    } catch (err) {
      log.warn({ err }, 'Could not store the warnings of the catalog');
    }
  }
}

export const warningsOf = perContext((ctx) => new WarningLog(ctx));
