CREATE TABLE "process" (
    "id" TEXT COLLATE "C" NOT NULL,
    "command" TEXT NOT NULL,
    "host" TEXT NOT NULL,
    "pid" INTEGER NOT NULL,
    "key_id" TEXT NOT NULL,
    "seen_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "process_pkey" PRIMARY KEY ("id")
);

-- The trigger of every column named `sealed`; see lib/base/db/safeguards.ts. The key changes under this lock, so once it has,
-- no value under the old one is still on its way to a commit.
CREATE FUNCTION "require_current_key"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_catalog.pg_advisory_xact_lock_shared(pg_catalog.hashtext('teslim.current-key'));
  IF EXISTS (SELECT FROM teslim.setting WHERE name = 'current-key' AND NOT pg_catalog.starts_with(NEW.sealed, value || '.')) THEN
    RAISE EXCEPTION 'This value is not sealed with the current TESLIM_SECRET.' USING ERRCODE = 'TS001';
  END IF;
  RETURN NEW;
END
$$;
