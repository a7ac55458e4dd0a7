-- The large tables are set aside, and lib/upgrade moves their rows in batches.
ALTER TABLE "attempt" DROP CONSTRAINT "attempt_delivery_id_fkey";
ALTER TABLE "delivery" DROP CONSTRAINT "delivery_endpoint_id_fkey", DROP CONSTRAINT "delivery_app_id_message_id_fkey";
ALTER TABLE "counter" DROP CONSTRAINT "counter_endpoint_id_fkey";
ALTER TABLE "counter" RENAME CONSTRAINT "counter_pkey" TO "old_counter_pkey";
ALTER TABLE "attempt" RENAME TO "old_attempt";
ALTER TABLE "delivery" RENAME TO "old_delivery";
ALTER TABLE "counter" RENAME TO "old_counter";
DO $$ BEGIN
  IF EXISTS (SELECT FROM "message") OR EXISTS (SELECT FROM "old_counter") THEN
    INSERT INTO "setting" (name, value) VALUES ('upgrade', 'pending');
    -- They are emptied only to be dropped.
    ALTER TABLE "old_attempt" SET (autovacuum_enabled = false);
    ALTER TABLE "old_delivery" SET (autovacuum_enabled = false);
    ALTER TABLE "old_counter" SET (autovacuum_enabled = false);
  ELSE
    DROP TABLE "old_attempt", "old_delivery", "old_counter";
    ALTER TABLE "message" DROP COLUMN "idempotency_key";
  END IF;
END $$;

-- Every key of an application's rows starts with the application, so no row can point into another.
ALTER TABLE "lane" DROP CONSTRAINT "lane_endpoint_id_fkey", DROP CONSTRAINT "lane_pkey",
    ADD COLUMN "app_id" TEXT COLLATE "C", ADD COLUMN "read_from" TIMESTAMPTZ(3) DEFAULT 'epoch',
    ADD COLUMN "generation" BIGINT NOT NULL DEFAULT 0;
ALTER TABLE "history_entry" DROP CONSTRAINT "history_entry_endpoint_id_fkey", DROP CONSTRAINT "history_entry_pkey",
    ADD COLUMN "app_id" TEXT COLLATE "C";
ALTER TABLE "recovery" DROP CONSTRAINT "recovery_endpoint_id_fkey", DROP CONSTRAINT "recovery_pkey",
    ADD COLUMN "app_id" TEXT COLLATE "C";
ALTER TABLE "hook" DROP CONSTRAINT "hook_endpoint_id_fkey";
DROP INDEX "history_entry_endpoint_id_id_idx", "recovery_endpoint_id_id_idx", "hook_endpoint_id_idx";

UPDATE "lane" SET app_id = e.app_id FROM "endpoint" e WHERE e.id = endpoint_id;
UPDATE "history_entry" SET app_id = e.app_id FROM "endpoint" e WHERE e.id = endpoint_id;
UPDATE "recovery" SET app_id = e.app_id FROM "endpoint" e WHERE e.id = endpoint_id;

ALTER TABLE "endpoint" DROP CONSTRAINT "endpoint_pkey", ADD CONSTRAINT "endpoint_pkey" PRIMARY KEY ("app_id", "id");
-- A lane, a numbering and a counter change with every delivery: see `nextGeneration` in lib/engine/state/ranges.ts.
ALTER TABLE "lane" ADD CONSTRAINT "lane_pkey" PRIMARY KEY ("app_id", "endpoint_id", "generation");
ALTER TABLE "numbering" ADD COLUMN "generation" BIGINT NOT NULL DEFAULT 0,
    DROP CONSTRAINT "numbering_pkey", ADD CONSTRAINT "numbering_pkey" PRIMARY KEY ("app_id", "generation");
ALTER TABLE "history_entry" ADD CONSTRAINT "history_entry_pkey" PRIMARY KEY ("app_id", "endpoint_id", "id");
ALTER TABLE "recovery" ADD CONSTRAINT "recovery_pkey" PRIMARY KEY ("app_id", "endpoint_id", "id");
CREATE INDEX "recovery_id_idx" ON "recovery"("id");

CREATE TABLE "expiry" (
    "app_id" TEXT COLLATE "C" NOT NULL,
    "endpoint_id" TEXT COLLATE "C" NOT NULL,
    "expired" INTEGER NOT NULL DEFAULT 0,
    "warned_at" TIMESTAMPTZ(3),

    CONSTRAINT "expiry_pkey" PRIMARY KEY ("app_id", "endpoint_id")
);

-- Columns of a fixed width come first, the widest at the front, so that no byte goes on padding.
CREATE TABLE "pending_delivery" (
    "id" UUID NOT NULL,
    "source_id" UUID,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "due_at" TIMESTAMPTZ(3) NOT NULL,
    "seq" BIGINT,
    "kind" "delivery_kind" NOT NULL,
    "origin" "delivery_origin" NOT NULL,
    "track" "track" NOT NULL,
    "priority" "priority" NOT NULL DEFAULT 'normal',
    "attempt_count" INTEGER NOT NULL DEFAULT 0,
    "attempts_before" INTEGER NOT NULL DEFAULT 0,
    "had_arrived" BOOLEAN NOT NULL DEFAULT false,
    "app_id" TEXT COLLATE "C" NOT NULL,
    "endpoint_id" TEXT COLLATE "C" NOT NULL,
    "message_id" TEXT COLLATE "C" NOT NULL,
    "event_type" TEXT COLLATE "C" NOT NULL,
    "recovery_id" TEXT COLLATE "C",
    "reason" TEXT,
    "last_result" TEXT COLLATE "C",

    CONSTRAINT "pending_delivery_pkey" PRIMARY KEY ("app_id", "id")
) WITH (autovacuum_vacuum_scale_factor = 0.05, autovacuum_vacuum_threshold = 5000);

CREATE TABLE "finished_delivery" (
    "id" UUID NOT NULL,
    "source_id" UUID,
    "attempt_id" UUID,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "finished_at" TIMESTAMPTZ(3) NOT NULL,
    "attempt_at" TIMESTAMPTZ(3),
    "template_id" BIGINT,
    "kind" "delivery_kind" NOT NULL,
    "origin" "delivery_origin" NOT NULL,
    "status" "delivery_status" NOT NULL CHECK (status <> 'pending'),
    "cap_count" INTEGER,
    "attempt_count" INTEGER NOT NULL DEFAULT 0,
    "duration_ms" INTEGER,
    "attempts_before" SMALLINT NOT NULL DEFAULT 0,
    "policy_attempts" SMALLINT,
    "had_arrived" BOOLEAN NOT NULL DEFAULT false,
    "response_cut" BOOLEAN,
    "app_id" TEXT COLLATE "C" NOT NULL,
    "endpoint_id" TEXT COLLATE "C" NOT NULL,
    "message_id" TEXT COLLATE "C" NOT NULL,
    "event_type" TEXT COLLATE "C" NOT NULL,
    "recovery_id" TEXT COLLATE "C",
    "reason" TEXT,
    "last_result" TEXT COLLATE "C",
    "header_values" TEXT,
    "response_headers" JSON,
    "response_head" BYTEA,

    CONSTRAINT "finished_delivery_pkey" PRIMARY KEY ("app_id", "id")
);

CREATE TABLE "separate_attempt" (
    "delivery_id" UUID NOT NULL,
    "id" UUID NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "template_id" BIGINT NOT NULL,
    "number" INTEGER NOT NULL,
    "duration_ms" INTEGER NOT NULL,
    "status_code" INTEGER,
    "succeeded" BOOLEAN NOT NULL,
    "response_cut" BOOLEAN NOT NULL,
    "app_id" TEXT COLLATE "C" NOT NULL,
    "endpoint_id" TEXT COLLATE "C" NOT NULL,
    "header_values" TEXT NOT NULL,
    "error" TEXT,
    "error_detail" TEXT,
    "response_headers" JSON,
    "response_head" BYTEA,

    CONSTRAINT "separate_attempt_pkey" PRIMARY KEY ("app_id", "delivery_id", "id")
);

CREATE TABLE "request_template" (
    "id" BIGINT NOT NULL,
    "used_until" TIMESTAMPTZ(3) NOT NULL,
    "format" "body_format" NOT NULL,
    "app_id" TEXT COLLATE "C" NOT NULL,
    "endpoint_id" TEXT COLLATE "C" NOT NULL,
    "url" TEXT NOT NULL,
    "headers" JSON NOT NULL,

    CONSTRAINT "request_template_pkey" PRIMARY KEY ("app_id", "endpoint_id", "id")
);

CREATE TABLE "counter" (
    "bucket" TIMESTAMPTZ(3) NOT NULL,
    "total_ms" BIGINT NOT NULL,
    "attempts" INTEGER NOT NULL,
    "failures" INTEGER NOT NULL,
    "max_ms" INTEGER NOT NULL,
    "succeeded" INTEGER NOT NULL,
    "first_try" INTEGER NOT NULL,
    "dead" INTEGER NOT NULL,
    "skipped" INTEGER NOT NULL,
    "dropped" INTEGER NOT NULL,
    "delivered" INTEGER NOT NULL,
    "missed" INTEGER NOT NULL,
    "generation" INTEGER NOT NULL DEFAULT 0,
    "app_id" TEXT COLLATE "C" NOT NULL,
    "endpoint_id" TEXT COLLATE "C" NOT NULL,
    "result" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "counter_pkey" PRIMARY KEY ("app_id", "endpoint_id", "bucket", "result", "generation")
) WITH (fillfactor = 80);

DO $$ DECLARE owned text; BEGIN
  FOREACH owned IN ARRAY ARRAY['lane', 'history_entry', 'recovery', 'expiry', 'hook', 'counter',
    'pending_delivery', 'finished_delivery', 'separate_attempt', 'request_template']
  LOOP
    EXECUTE format('ALTER TABLE %I ADD FOREIGN KEY (app_id, endpoint_id) REFERENCES endpoint (app_id, id) ON DELETE CASCADE', owned);
  END LOOP;
  -- Citus refuses release 0.1's ON UPDATE CASCADE on these. Their rows have been checked, and to do it again would read every message.
  FOREACH owned IN ARRAY ARRAY['endpoint', 'message', 'numbering', 'cap', 'hook'] LOOP
    EXECUTE format('ALTER TABLE %1$I DROP CONSTRAINT %2$I,
      ADD CONSTRAINT %2$I FOREIGN KEY (app_id) REFERENCES application (id) ON DELETE CASCADE NOT VALID', owned, owned || '_app_id_fkey');
  END LOOP;
END $$;
ALTER TABLE "pending_delivery" ADD FOREIGN KEY ("app_id", "message_id") REFERENCES "message"("app_id", "id") ON DELETE CASCADE;
ALTER TABLE "finished_delivery" ADD FOREIGN KEY ("app_id", "message_id") REFERENCES "message"("app_id", "id") ON DELETE CASCADE;

CREATE INDEX "pending_delivery_message_id_idx" ON "pending_delivery"("message_id");
CREATE INDEX "finished_delivery_message_id_idx" ON "finished_delivery"("message_id");
CREATE INDEX "finished_delivery_finished_at_idx" ON "finished_delivery"("finished_at");

-- The first column of most indexes: see lib/engine/state/ranges.ts.
CREATE FUNCTION "range_key"(owner text, name text) RETURNS bigint LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN hashtextextended(owner, hashtext(name));

DO $$ DECLARE wanted record; BEGIN
  FOR wanted IN SELECT * FROM (VALUES
    -- What a lane sends next. Each track and priority is a range of its own, so a notice is found behind a million others.
    ('pending_due', 'pending_delivery', $k$endpoint_id, 'due'$k$, 'track, priority, due_at, id', 'true'),
    ('pending_ranked', 'pending_delivery', $k$endpoint_id, 'ranked'$k$, 'due_at', $k$priority <> 'normal'$k$),
    -- The breaker's probe, the head of an ordered endpoint's line, and what waits for a place under the cap.
    ('pending_probe', 'pending_delivery', $k$endpoint_id, 'probe'$k$, 'attempt_count, id', $k$track IN ('first', 'held', 'recovery')$k$),
    ('pending_order', 'pending_delivery', $k$endpoint_id, 'order'$k$, 'origin, seq', 'seq IS NOT NULL'),
    ('pending_unplaced', 'pending_delivery', $k$app_id, 'unplaced'$k$, 'seq, id', $k$track = 'unplaced'$k$),
    -- The list and its filters.
    ('pending_list', 'pending_delivery', $k$endpoint_id, 'list'$k$, 'id', 'true'),
    ('finished_list', 'finished_delivery', $k$endpoint_id, 'list'$k$, 'status, id', 'true'),
    ('pending_type', 'pending_delivery', 'endpoint_id, event_type', 'id', 'true'),
    ('finished_type', 'finished_delivery', 'endpoint_id, event_type', 'id', 'true'),
    ('pending_result', 'pending_delivery', 'endpoint_id, last_result', 'id', $k$last_result <> '200'$k$),
    ('finished_result', 'finished_delivery', 'endpoint_id, last_result', 'id', $k$last_result <> '200'$k$),
    ('pending_kind', 'pending_delivery', $k$endpoint_id, 'kind'$k$, 'kind, id', $k$kind <> 'message'$k$),
    ('finished_kind', 'finished_delivery', $k$endpoint_id, 'kind'$k$, 'kind, id', $k$kind <> 'message'$k$),
    -- A hook may share its name with an event type, whose deliveries would crowd its calls out of that index.
    ('pending_hook', 'pending_delivery', $k$endpoint_id, 'hook'$k$, 'event_type, id', $k$kind = 'hook'$k$),
    ('finished_hook', 'finished_delivery', $k$endpoint_id, 'hook'$k$, 'event_type, id', $k$kind = 'hook'$k$),
    ('finished_attempts', 'finished_delivery', $k$endpoint_id, 'attempts'$k$, 'attempt_id', 'attempt_id IS NOT NULL'),
    ('separate_attempts', 'separate_attempt', $k$endpoint_id, 'attempts'$k$, 'id', 'true')
  ) AS indexes (name, owner, key, columns, condition) LOOP
    EXECUTE format('CREATE INDEX %I ON %I (range_key(%3$s), %4$s) WHERE range_key(%3$s) IS NOT NULL AND %5$s',
      wanted.name, wanted.owner, wanted.key, wanted.columns, wanted.condition);
  END LOOP;
END $$;

-- A double click on Redeliver or Recover sends once.
CREATE UNIQUE INDEX "pending_sent_again" ON "pending_delivery" (app_id, message_id, endpoint_id)
WHERE origin <> 'publish' AND message_id IS NOT NULL;
CREATE INDEX "pending_recovery" ON "pending_delivery" (recovery_id, attempt_count) WHERE recovery_id IS NOT NULL;
CREATE INDEX "finished_recovery" ON "finished_delivery" (recovery_id) WHERE recovery_id IS NOT NULL;
-- What the retention is about to delete although it never arrived. A success does not enter it.
CREATE INDEX "finished_failed" ON "finished_delivery" (finished_at, id) WHERE status <> 'succeeded' AND finished_at IS NOT NULL;

CREATE VIEW "delivery" AS
SELECT app_id, id, endpoint_id, message_id, kind, event_type, origin, source_id, recovery_id, reason, attempt_count,
  attempts_before, had_arrived, last_result, created_at, 'pending'::delivery_status AS status, track, priority, seq, due_at,
  NULL::int AS cap_count, NULL::int AS policy_attempts, NULL::timestamptz(3) AS finished_at
FROM "pending_delivery"
UNION ALL
SELECT app_id, id, endpoint_id, message_id, kind, event_type, origin, source_id, recovery_id, reason, attempt_count,
  attempts_before::int, had_arrived, last_result, created_at, status, NULL::track, NULL::priority, NULL::bigint, NULL::timestamptz(3),
  cap_count, policy_attempts::int, finished_at
FROM "finished_delivery";

-- The condition stands outside the union, which PostgreSQL could otherwise not read in the order of an index.
CREATE VIEW "attempt" AS
SELECT * FROM (
  SELECT app_id, delivery_id, id, endpoint_id, number, at, duration_ms, succeeded, template_id, header_values,
    status_code, error, error_detail, response_headers, response_head, response_cut
  FROM "separate_attempt"
  UNION ALL
  SELECT app_id, id, attempt_id, endpoint_id, 1, attempt_at, duration_ms, true, template_id, header_values,
    CASE WHEN attempt_id IS NOT NULL THEN last_result::int END, NULL::text, NULL::text, response_headers, response_head, response_cut
  FROM "finished_delivery"
) AS attempts WHERE id IS NOT NULL;

-- A foreign key cannot name a row that is in either of two tables.
CREATE FUNCTION "require_delivery"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF (SELECT endpoint_id FROM teslim.delivery WHERE app_id = NEW.app_id AND id = NEW.delivery_id) IS DISTINCT FROM NEW.endpoint_id THEN
    RAISE EXCEPTION 'An attempt must be of a delivery to its own endpoint.' USING ERRCODE = 'foreign_key_violation';
  END IF;
  RETURN NULL;
END
$$;
CREATE TRIGGER "require_delivery" AFTER INSERT OR UPDATE OF app_id, endpoint_id, delivery_id ON "separate_attempt"
FOR EACH ROW EXECUTE FUNCTION "require_delivery"();

-- Takes an application's next numbers, and returns the last. Its numbering stays locked until the commit. Left to itself,
-- the planner would read every old version of the row, and sort. On a cluster the read also takes the caller's
-- `lock_timeout` to the node.
CREATE FUNCTION "take_numbers"(app text, wanted bigint) RETURNS bigint LANGUAGE plpgsql SET enable_bitmapscan = off AS $$
DECLARE
  wait text := current_setting('lock_timeout');
  step int := (random() < 0.125)::int;
  latest bigint;
  taken bigint;
BEGIN
  -- It goes round again if another has moved the generation on, or made the first row.
  WHILE taken IS NULL LOOP
    SELECT max(generation), set_config('lock_timeout', wait, true) INTO latest, wait FROM teslim.numbering WHERE app_id = app;
    IF latest IS NULL THEN
      -- Should the other's row be of a later generation by now, the messages' numbers clash, and this publish tries again.
      INSERT INTO teslim.numbering (app_id, last_seq) VALUES (app, wanted) ON CONFLICT DO NOTHING RETURNING last_seq INTO taken;
    ELSE
      UPDATE teslim.numbering SET last_seq = last_seq + wanted, generation = generation + step
      WHERE app_id = app AND generation = latest RETURNING last_seq INTO taken;
    END IF;
  END LOOP;
  RETURN taken;
END
$$;
