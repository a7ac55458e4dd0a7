import type { Sql } from '@/lib/base/db/database';
import { CommandError } from '@/lib/base/errors';
import { isOldIdSql } from './old-ids';

// These run on the tables of release 0.1, before anything has changed.

export function cannotUpgrade(cause: string): CommandError {
  return new CommandError('conflict', `This database cannot be upgraded, and has been left as it was. ${cause}`);
}

// A `web` process leaves no trace but its connections. A pooler keeps those open after it has ended, so a quiet one does
// not count, but only a role's own show when they were last used.
const OLD_CONNECTIONS = `
  select distinct usename as role from pg_stat_activity
  where datname = current_database() and application_name = 'teslim' and (state_change < now() - interval '30 s') is not true`;

export async function refuseOldProcesses(sql: Sql): Promise<void> {
  const roles = (await sql<{ role: string }>(OLD_CONNECTIONS)).map(({ role }) => role);
  if (roles.length === 0) return;
  throw new CommandError(
    'conflict',
    `An older Teslim is still connected to this database, as ${roles.join(', ')}. Stop every process, then migrate, then start the new ones. If a pooler has kept their connections, have it close them.`,
  );
}

const REPLACED = `'{teslim.delivery,teslim.attempt,teslim.counter}'::regclass[]`;

// These would go silently with the old tables, after seeing every row deleted.
const ATTACHED = `
  select format('trigger %I on %s', tgname, tgrelid::regclass) as what from pg_trigger where tgrelid = any(${REPLACED}) and not tgisinternal
  union all
  select format('policy %I on %s', polname, polrelid::regclass) from pg_policy where polrelid = any(${REPLACED})
  union all
  select format('publication %I of %s', pubname, prrelid::regclass)
  from pg_publication_rel join pg_publication p on p.oid = prpubid where prrelid = any(${REPLACED})`;

/** Tries now what the upgrade will do last, so that PostgreSQL names a view or a foreign key that would be in the way. */
export async function refuseDependents(sql: Sql): Promise<void> {
  await sql(`
    savepoint trial;
    drop table teslim.attempt, teslim.delivery, teslim.counter;
    alter table teslim.message drop column idempotency_key;
    rollback to trial`);
  const attached = (await sql<{ what: string }>(ATTACHED)).map(({ what }) => what);
  if (attached.length > 0) throw cannotUpgrade(`Its tables are replaced, so first remove: ${attached.join('; ')}.`);
}

const badRowSql = (deliveries: string): string => `
  select d.id, fault from (${deliveries}) as d left join teslim.endpoint e on e.id = d.endpoint_id, lateral (
    select case
      when not ${isOldIdSql('dlv', 'd.id')} or not ${isOldIdSql('dlv', 'd.source_id')} then 'has an id that Teslim did not make'
      when e.app_id is distinct from d.app_id then 'is to an endpoint of another application'
      when d.status <> 'pending' and d.finished_at is null then 'has finished at no time'
      else (
        select case when a.endpoint_id <> d.endpoint_id then 'has an attempt at another endpoint'
          else 'has an attempt with an id that Teslim did not make' end
        from teslim.attempt a
        where a.delivery_id = d.id and (a.endpoint_id <> d.endpoint_id or not ${isOldIdSql('atmpt', 'a.id')}) limit 1
      ) end as fault offset 0
  ) as judged where fault is not null limit 1`;

// An id of another form is likely to sort first or last.
const PENDING_AND_ENDS = `
  select * from teslim.delivery where message_id = any(array(select message_id from teslim.delivery where track is not null))
  union all (select * from teslim.delivery order by id limit 100)
  union all (select * from teslim.delivery order by id desc limit 100)`;

/** To read all of a large database would be the outage that the upgrade avoids, so of that it reads the pending work. */
export async function refuseBadRows(sql: Sql, { small }: { small: boolean }): Promise<void> {
  const [bad] = await sql<{ id: string; fault: string }>(
    badRowSql(small ? 'select * from teslim.delivery' : PENDING_AND_ENDS),
  );
  if (bad) throw cannotUpgrade(`Delivery ${bad.id} ${bad.fault}. Mend or delete it in teslim.delivery.`);
}
