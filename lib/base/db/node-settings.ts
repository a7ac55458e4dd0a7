import type pg from 'pg';
import type { Logger } from 'pino';
import { isDistributed } from './place-tables';
import { NODE_SETTINGS } from './session';

const WANTED = Object.entries(NODE_SETTINGS).map(([name, value]) => `('${name}', '${value}')`);

// Runs on a node, in a session that has this role's defaults there. Every level of `synchronous_commit` but `off` will do.
const SET_DEFAULTS = `
  do $$ declare wanted record; begin
    set local citus.enable_ddl_propagation = off;
    for wanted in
      select * from (values ${WANTED.join(', ')}) as settings (name, value) where current_setting(name, true) <> value
      union all select 'synchronous_commit', 'on' where current_setting('synchronous_commit') = 'off'
    loop
      execute format('alter role current_user in database %I set %s = %L', current_database(), wanted.name, wanted.value);
    end loop;
  end $$`;

/**
 * Makes the settings that statements rely on this role's defaults on each node of a cluster. The coordinator's, under
 * which other programs run, stay as they are. A node that is down, or added later, gets them from a later call.
 */
export async function setUpNodes(client: pg.ClientBase | pg.Pool, log: Logger): Promise<void> {
  if (!(await isDistributed(client))) return;
  const { rows: failed } = await client.query(
    'select nodename, nodeport, result from run_command_on_workers($1) where not success',
    [SET_DEFAULTS],
  );
  if (failed.length > 0) log.warn({ failed }, 'Could not check the settings of a node');
}
