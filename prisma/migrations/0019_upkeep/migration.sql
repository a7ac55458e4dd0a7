-- Not in `setting`, which on a cluster can be written only while every node is up.
CREATE TABLE "chore" (
    "name" TEXT NOT NULL,
    "hash_from" INTEGER NOT NULL,
    "hash_to" INTEGER NOT NULL,
    "value" TEXT NOT NULL,

    CONSTRAINT "chore_pkey" PRIMARY KEY ("name", "hash_from", "hash_to")
);

INSERT INTO "chore" SELECT name, -2147483648, 2147483647, value FROM "setting"
WHERE name IN ('tidied-on', 'warned-up-to', 'messages-seen-up-to');
DELETE FROM "setting" WHERE name IN ('tidied-on', 'warned-up-to', 'messages-seen-up-to');

-- The relation that has an application's rows of a table: on a cluster's node, that is a shard.
CREATE FUNCTION "stored_in"(whole regclass, app_id text) RETURNS regclass LANGUAGE plpgsql STABLE AS $$
BEGIN
  IF NOT teslim.is_copy() THEN RETURN whole; END IF;
  RETURN pg_catalog.shard_name(whole, pg_catalog.get_shard_id_for_distribution_column(whole, app_id))::regclass;
END
$$;

-- PostgreSQL's running count, which is some seconds behind. A crash resets it until the next vacuum or analyze, so
-- meanwhile this goes on from the figure that the last one stored.
CREATE FUNCTION "rows_in"(stored regclass) RETURNS float8 LANGUAGE plpgsql STABLE AS $$
BEGIN
  IF coalesce(pg_stat_get_last_analyze_time(stored), pg_stat_get_last_autoanalyze_time(stored),
    pg_stat_get_last_vacuum_time(stored), pg_stat_get_last_autovacuum_time(stored)) IS NOT NULL THEN
    RETURN pg_stat_get_live_tuples(stored);
  END IF;
  RETURN (SELECT greatest(reltuples, 0)::float8 FROM pg_catalog.pg_class WHERE oid = stored)
    + pg_stat_get_tuples_inserted(stored) - pg_stat_get_tuples_deleted(stored);
END
$$;

-- Waits for the commits that Citus has begun on this server. After a crash they stay open until it has recovered them.
CREATE FUNCTION "await_commits"() RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
  began timestamptz := clock_timestamp();
BEGIN
  WHILE EXISTS (
    SELECT FROM pg_catalog.pg_prepared_xacts WHERE database = current_database() AND starts_with(gid, 'citus_') AND prepared <= began
  ) LOOP
    IF clock_timestamp() > began + interval '3 s' THEN
      RAISE EXCEPTION 'A commit of the cluster is still open on this node.' USING ERRCODE = 'statement_completion_unknown';
    END IF;
    PERFORM pg_sleep(0.002);
  END LOOP;
  RETURN true;
END
$$;
