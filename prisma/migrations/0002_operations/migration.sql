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

-- A trigger, because on a cluster it takes the lock on every node.
CREATE FUNCTION "lock_current_key"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_catalog.pg_advisory_xact_lock(pg_catalog.hashtext('teslim.current-key'));
  RETURN NEW;
END
$$;
CREATE TRIGGER "lock_current_key" BEFORE INSERT OR UPDATE ON "setting"
FOR EACH ROW WHEN (NEW.name = 'current-key') EXECUTE FUNCTION "lock_current_key"();

-- A lane is its worker's for as long as that worker's row lives. One whose worker has no row is freed by the next sweep.
ALTER TABLE "lane" RENAME COLUMN "lease_token" TO "worker_id";
ALTER TABLE "lane" DROP COLUMN "lease_until";
ALTER TABLE "worker" ADD COLUMN "beats" INTEGER NOT NULL DEFAULT 0, ADD COLUMN "lanes" INTEGER;

-- An endpoint is confirmed if it has succeeded since it last failed, was disabled by its policy, or changed its URL.
UPDATE "lane" SET health = health || jsonb_build_object('confirmed', coalesce(
  (health ->> 'lastSuccessAt')::float8 >= greatest(0, (health #>> '{lastError,at}')::float8, (
    SELECT round(date_part('epoch', max(at)) * 1000) FROM "history_entry"
    WHERE endpoint_id = lane.endpoint_id
      AND (action = 'opened' OR detail ->> 'lastError' IS NOT NULL OR detail #> '{changes,url}' IS NOT NULL)
  )), false));

-- Prisma parses a json column, which rounds long numbers.
ALTER TABLE "event_type" ALTER COLUMN "schemas" TYPE TEXT USING nullif("schemas"::text, 'null');

ALTER TABLE "alert_channel"
    ADD COLUMN "name" TEXT NOT NULL DEFAULT '',
    ADD COLUMN "tested" BOOLEAN NOT NULL DEFAULT false,
    ADD COLUMN "last_error_cause" TEXT,
    ADD COLUMN "unresolved" TEXT[] DEFAULT ARRAY[]::TEXT[];

UPDATE "alert_channel" SET "tested" = true WHERE "last_sent_at" IS NOT NULL OR "last_error" IS NOT NULL;

-- An event type's priority orders an endpoint's due deliveries.
CREATE TYPE "priority" AS ENUM ('high', 'normal', 'low');
ALTER TABLE "event_type" ADD COLUMN "priority" "priority" NOT NULL DEFAULT 'normal';

ALTER TABLE "application"
    ADD COLUMN "contact_emails" TEXT[] DEFAULT ARRAY[]::TEXT[],
    ADD COLUMN "language" TEXT NOT NULL DEFAULT 'en';

-- The default mail goes by address, since a contact has no account. One whose account is gone keeps the id, which is no address's hash.
ALTER TABLE "alert_channel" RENAME COLUMN "user_id" TO "recipient";
ALTER INDEX "alert_channel_app_id_user_id_key" RENAME TO "alert_channel_app_id_recipient_key";

UPDATE "alert_channel"
SET "recipient" = translate(encode(sha256(convert_to(account.email, 'UTF8')), 'base64'), '+/=', '-_'),
    "triggers" = '{failing,restored,disabled,behind}'
FROM "account" WHERE account.id = "recipient";

-- Whoever asked for every alert gets the new one too. A narrower choice stays as it was made.
UPDATE "alert_channel" SET "triggers" = array_append("triggers", 'behind')
WHERE "triggers" @> '{dead,failing,degraded,restored,disabled,throttled}';
