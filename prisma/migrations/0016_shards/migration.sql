-- Says which shard a statement is for. Here there is one, and the planner folds this away: see lib/base/db/shards.ts.
CREATE FUNCTION "in_shard"(app_id text, app_ids text[]) RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN true;
