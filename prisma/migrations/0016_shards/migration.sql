-- Says which shard a statement is for. Here there is one, and the planner folds this away: see lib/base/db/shards.ts.
CREATE FUNCTION "in_shard"(app_id text, app_ids text[]) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN true;

-- Whether operational events are worth writing. On a cluster, to ask the node that has their endpoints would fail every
-- other application's commit while it is down. So there they are written once the application exists, and sifted later.
CREATE FUNCTION "may_have_endpoints"(app text) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
  IF teslim.in_shard(app, '{}') THEN
    RETURN EXISTS (SELECT FROM teslim.endpoint WHERE app_id = app AND deleted_at IS NULL);
  END IF;
  RETURN EXISTS (SELECT FROM teslim.application WHERE id = app);
END
$$;
