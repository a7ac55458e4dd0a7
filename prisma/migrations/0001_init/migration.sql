-- Applied with the search path set to the schema `teslim`. Ids compare as bytes (COLLATE "C"), which is both their order in time and the quickest.

CREATE TYPE "token_kind" AS ENUM ('key', 'portal', 'session');
CREATE TYPE "link_purpose" AS ENUM ('signIn', 'portal', 'invitation', 'reset');
CREATE TYPE "channel_kind" AS ENUM ('telegram', 'slack', 'discord', 'email');
CREATE TYPE "environment" AS ENUM ('production', 'sandbox');
CREATE TYPE "body_format" AS ENUM ('envelope', 'payload', 'svix');
CREATE TYPE "delivery_kind" AS ENUM ('message', 'notice', 'test', 'hook');
CREATE TYPE "delivery_status" AS ENUM ('pending', 'succeeded', 'dead', 'skipped', 'dropped');
CREATE TYPE "delivery_origin" AS ENUM ('publish', 'redeliver', 'recover');
CREATE TYPE "track" AS ENUM ('unplaced', 'first', 'held', 'recovery', 'bypass', 'probe');
CREATE TYPE "hook_kind" AS ENUM ('gate', 'action');
CREATE TYPE "fail_mode" AS ENUM ('open', 'closed');

CREATE TABLE "account" (
    "id" TEXT COLLATE "C" NOT NULL,
    "email" TEXT NOT NULL,
    "password_hash" TEXT,
    "identity" TEXT,
    "operator" BOOLEAN NOT NULL DEFAULT false,
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "account_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "member" (
    "app_id" TEXT COLLATE "C" NOT NULL,
    "user_id" TEXT COLLATE "C" NOT NULL,
    "read_only" BOOLEAN NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "member_pkey" PRIMARY KEY ("app_id","user_id")
);

CREATE TABLE "token" (
    "id" TEXT COLLATE "C" NOT NULL,
    "kind" "token_kind" NOT NULL,
    "hash" TEXT,
    "hint" TEXT NOT NULL DEFAULT '',
    "name" TEXT NOT NULL,
    "app_id" TEXT COLLATE "C",
    "user_id" TEXT COLLATE "C",
    "read_only" BOOLEAN NOT NULL DEFAULT false,
    "session_id" TEXT COLLATE "C",
    "created_by" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "last_used_at" TIMESTAMPTZ(3),
    "expires_at" TIMESTAMPTZ(3),

    CONSTRAINT "token_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "link" (
    "id" TEXT COLLATE "C" NOT NULL,
    "hash" TEXT NOT NULL,
    "purpose" "link_purpose" NOT NULL,
    "user_id" TEXT COLLATE "C",
    "token_id" TEXT COLLATE "C",
    "email" TEXT,
    "app_id" TEXT COLLATE "C",
    "read_only" BOOLEAN NOT NULL DEFAULT false,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "link_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "rate_window" (
    "key" TEXT NOT NULL,
    "count" INTEGER NOT NULL,
    "ends_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "rate_window_pkey" PRIMARY KEY ("key")
);

CREATE TABLE "alert_channel" (
    "id" TEXT COLLATE "C" NOT NULL,
    "app_id" TEXT COLLATE "C",
    "user_id" TEXT COLLATE "C",
    "kind" "channel_kind" NOT NULL,
    "sealed" TEXT NOT NULL,
    "language" TEXT NOT NULL,
    "triggers" TEXT[],
    "pace" JSONB NOT NULL,
    "due_at" TIMESTAMPTZ(3),
    "lease_token" TEXT,
    "lease_until" TIMESTAMPTZ(3),
    "last_error" TEXT,
    "refused_at" TIMESTAMPTZ(3),
    "last_sent_at" TIMESTAMPTZ(3),
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "alert_channel_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "alert_event" (
    "id" TEXT COLLATE "C" NOT NULL,
    "app_id" TEXT COLLATE "C" NOT NULL,
    "facts" JSONB NOT NULL,

    CONSTRAINT "alert_event_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "waiting_alert" (
    "channel_id" TEXT COLLATE "C" NOT NULL,
    "seq" BIGSERIAL NOT NULL,
    "app_id" TEXT COLLATE "C" NOT NULL,
    "trigger" TEXT NOT NULL,
    "facts" JSONB NOT NULL,
    "raised_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "waiting_alert_pkey" PRIMARY KEY ("channel_id","seq")
);

CREATE TABLE "application" (
    "id" TEXT COLLATE "C" NOT NULL,
    "uid" TEXT,
    "name" TEXT NOT NULL,
    "environment" "environment" NOT NULL,
    "policy" TEXT NOT NULL,
    "policy_since" TIMESTAMPTZ(3) NOT NULL,
    "throttle_rate" INTEGER,
    "metadata" JSONB NOT NULL DEFAULT '{}',
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,
    "deleted_at" TIMESTAMPTZ(3),

    CONSTRAINT "application_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "endpoint" (
    "id" TEXT COLLATE "C" NOT NULL,
    "app_id" TEXT COLLATE "C" NOT NULL,
    "uid" TEXT,
    "url" TEXT NOT NULL,
    "sealed" TEXT NOT NULL,
    "description" TEXT NOT NULL DEFAULT '',
    "filter_types" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "channels" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "format" "body_format" NOT NULL,
    "policy" TEXT,
    "policy_since" TIMESTAMPTZ(3) NOT NULL,
    "ordered" BOOLEAN NOT NULL DEFAULT false,
    "max_concurrency" INTEGER NOT NULL,
    "throttle_rate" INTEGER,
    "metadata" JSONB NOT NULL DEFAULT '{}',
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,
    "deleted_at" TIMESTAMPTZ(3),

    CONSTRAINT "endpoint_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "policy" (
    "name" TEXT NOT NULL,
    "document" JSON NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "policy_pkey" PRIMARY KEY ("name")
);

CREATE TABLE "event_type" (
    "name" TEXT NOT NULL,
    "description" TEXT NOT NULL,
    "schemas" JSON,
    "highlights" JSONB NOT NULL DEFAULT '[]',
    "group_name" TEXT,
    "archived" BOOLEAN NOT NULL DEFAULT false,
    "deprecated" BOOLEAN NOT NULL DEFAULT false,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "event_type_pkey" PRIMARY KEY ("name")
);

CREATE TABLE "history_entry" (
    "id" TEXT COLLATE "C" NOT NULL,
    "endpoint_id" TEXT COLLATE "C" NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "actor" TEXT,
    "action" TEXT NOT NULL,
    "detail" JSONB NOT NULL,

    CONSTRAINT "history_entry_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "idempotent_answer" (
    "key" TEXT NOT NULL,
    "sealed" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "idempotent_answer_pkey" PRIMARY KEY ("key")
);

CREATE TABLE "message" (
    "app_id" TEXT COLLATE "C" NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "kind" "delivery_kind" NOT NULL,
    "seq" BIGINT,
    "event_type" TEXT COLLATE "C" NOT NULL,
    "event_id" TEXT COLLATE "C",
    "payload" TEXT,
    "channels" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "tags" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "idempotency_key" TEXT COLLATE "C",
    "subject_id" TEXT COLLATE "C",
    "hook_answer" JSONB,
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "message_pkey" PRIMARY KEY ("app_id","id")
);

CREATE TABLE "numbering" (
    "app_id" TEXT COLLATE "C" NOT NULL,
    "last_seq" BIGINT NOT NULL,

    CONSTRAINT "numbering_pkey" PRIMARY KEY ("app_id")
);

CREATE TABLE "outbox" (
    "id" BIGSERIAL NOT NULL,
    "app_id" TEXT COLLATE "C" NOT NULL,
    "message_id" TEXT COLLATE "C" NOT NULL,
    "kind" "delivery_kind" NOT NULL,
    "event_type" TEXT COLLATE "C" NOT NULL,
    "event_id" TEXT COLLATE "C",
    "payload" TEXT NOT NULL,
    "subject_id" TEXT COLLATE "C",

    CONSTRAINT "outbox_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "delivery" (
    "id" TEXT COLLATE "C" NOT NULL,
    "app_id" TEXT COLLATE "C" NOT NULL,
    "endpoint_id" TEXT COLLATE "C" NOT NULL,
    "message_id" TEXT COLLATE "C" NOT NULL,
    "kind" "delivery_kind" NOT NULL,
    "event_type" TEXT COLLATE "C" NOT NULL,
    "origin" "delivery_origin" NOT NULL,
    "seq" BIGINT,
    "source_id" TEXT COLLATE "C",
    "recovery_id" TEXT COLLATE "C",
    "status" "delivery_status" NOT NULL,
    "track" "track",
    "due_at" TIMESTAMPTZ(3),
    "reason" TEXT,
    "cap_count" INTEGER,
    "attempt_count" INTEGER NOT NULL DEFAULT 0,
    "last_result" TEXT COLLATE "C",
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "finished_at" TIMESTAMPTZ(3),

    CONSTRAINT "delivery_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "attempt" (
    "delivery_id" TEXT COLLATE "C" NOT NULL,
    "id" TEXT COLLATE "C" NOT NULL,
    "endpoint_id" TEXT COLLATE "C" NOT NULL,
    "number" INTEGER NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "duration_ms" INTEGER NOT NULL,
    "succeeded" BOOLEAN NOT NULL,
    "url" TEXT NOT NULL,
    "format" "body_format" NOT NULL,
    "request_headers" JSON NOT NULL,
    "status_code" INTEGER,
    "error" TEXT,
    "error_detail" TEXT,
    "response_headers" JSON,
    "response_head" BYTEA,
    "response_cut" BOOLEAN NOT NULL,

    CONSTRAINT "attempt_pkey" PRIMARY KEY ("delivery_id","id")
);

CREATE TABLE "lane" (
    "endpoint_id" TEXT COLLATE "C" NOT NULL,
    "health" JSONB NOT NULL,
    "state" TEXT NOT NULL,
    "lease_token" TEXT,
    "lease_until" TIMESTAMPTZ(3),
    "woken" BOOLEAN NOT NULL DEFAULT false,
    "wake_at" TIMESTAMPTZ(3),
    "recent_sends" JSONB NOT NULL DEFAULT '[]',

    CONSTRAINT "lane_pkey" PRIMARY KEY ("endpoint_id")
);

CREATE TABLE "cap" (
    "app_id" TEXT COLLATE "C" NOT NULL,
    "ledger" JSONB NOT NULL,

    CONSTRAINT "cap_pkey" PRIMARY KEY ("app_id")
);

CREATE TABLE "counter" (
    "endpoint_id" TEXT COLLATE "C" NOT NULL,
    "bucket" TIMESTAMPTZ(3) NOT NULL,
    "result" TEXT COLLATE "C" NOT NULL,
    "attempts" INTEGER NOT NULL,
    "failures" INTEGER NOT NULL,
    "total_ms" BIGINT NOT NULL,
    "max_ms" INTEGER NOT NULL,
    "succeeded" INTEGER NOT NULL,
    "first_try" INTEGER NOT NULL,
    "dead" INTEGER NOT NULL,
    "skipped" INTEGER NOT NULL,
    "dropped" INTEGER NOT NULL,

    CONSTRAINT "counter_pkey" PRIMARY KEY ("endpoint_id","bucket","result")
);

CREATE TABLE "hook" (
    "app_id" TEXT COLLATE "C" NOT NULL,
    "name" TEXT NOT NULL,
    "endpoint_id" TEXT COLLATE "C" NOT NULL,
    "kind" "hook_kind" NOT NULL,
    "fail_mode" "fail_mode" NOT NULL,
    "timeout_ms" INTEGER NOT NULL,
    "decision_pointer" TEXT,
    "allow_value" JSONB,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "hook_pkey" PRIMARY KEY ("app_id","name")
);

CREATE TABLE "public_contract" (
    "policy" TEXT NOT NULL,
    "policy_created_at" TIMESTAMPTZ(3),

    CONSTRAINT "public_contract_pkey" PRIMARY KEY ("policy")
);

CREATE TABLE "recovery" (
    "id" TEXT COLLATE "C" NOT NULL,
    "endpoint_id" TEXT COLLATE "C" NOT NULL,
    "filter" JSONB,
    "total" INTEGER NOT NULL,
    "cursor" TEXT COLLATE "C" NOT NULL DEFAULT '',
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,
    "cancelled_at" TIMESTAMPTZ(3),

    CONSTRAINT "recovery_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "setting" (
    "name" TEXT NOT NULL,
    "value" TEXT NOT NULL,

    CONSTRAINT "setting_pkey" PRIMARY KEY ("name")
);

CREATE TABLE "worker" (
    "id" TEXT COLLATE "C" NOT NULL,
    "pool_id" TEXT COLLATE "C" NOT NULL,
    "host" TEXT NOT NULL,
    "started_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "seen_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "worker_pkey" PRIMARY KEY ("id")
);

CREATE UNIQUE INDEX "account_email_key" ON "account"("email");
CREATE UNIQUE INDEX "account_identity_key" ON "account"("identity");
CREATE INDEX "member_user_id_idx" ON "member"("user_id");
CREATE UNIQUE INDEX "token_hash_key" ON "token"("hash");
CREATE INDEX "token_app_id_idx" ON "token"("app_id");
CREATE INDEX "token_user_id_idx" ON "token"("user_id");
CREATE INDEX "token_expires_at_idx" ON "token"("expires_at");
CREATE UNIQUE INDEX "link_hash_key" ON "link"("hash");
CREATE INDEX "link_app_id_idx" ON "link"("app_id");
CREATE INDEX "link_user_id_idx" ON "link"("user_id");
CREATE INDEX "link_token_id_idx" ON "link"("token_id");
CREATE INDEX "link_email_idx" ON "link"("email");
CREATE INDEX "link_expires_at_idx" ON "link"("expires_at");
CREATE INDEX "alert_channel_due_at_idx" ON "alert_channel"("due_at");
CREATE UNIQUE INDEX "alert_channel_app_id_user_id_key" ON "alert_channel"("app_id", "user_id");
CREATE UNIQUE INDEX "application_uid_key" ON "application"("uid");
CREATE INDEX "application_policy_idx" ON "application"("policy");
CREATE UNIQUE INDEX "endpoint_app_id_uid_key" ON "endpoint"("app_id", "uid");
CREATE INDEX "history_entry_endpoint_id_id_idx" ON "history_entry"("endpoint_id", "id");
CREATE INDEX "idempotent_answer_created_at_idx" ON "idempotent_answer"("created_at");
CREATE INDEX "message_created_at_idx" ON "message"("created_at");
CREATE INDEX "delivery_message_id_idx" ON "delivery"("message_id");
CREATE INDEX "delivery_endpoint_id_status_id_idx" ON "delivery"("endpoint_id", "status", "id");
CREATE INDEX "delivery_endpoint_id_event_type_id_idx" ON "delivery"("endpoint_id", "event_type", "id");
CREATE INDEX "attempt_endpoint_id_id_idx" ON "attempt"("endpoint_id", "id");
CREATE INDEX "hook_endpoint_id_idx" ON "hook"("endpoint_id");
CREATE INDEX "recovery_endpoint_id_id_idx" ON "recovery"("endpoint_id", "id");
ALTER TABLE "member" ADD CONSTRAINT "member_app_id_fkey" FOREIGN KEY ("app_id") REFERENCES "application"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "member" ADD CONSTRAINT "member_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "account"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "token" ADD CONSTRAINT "token_app_id_fkey" FOREIGN KEY ("app_id") REFERENCES "application"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "token" ADD CONSTRAINT "token_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "account"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "link" ADD CONSTRAINT "link_app_id_fkey" FOREIGN KEY ("app_id") REFERENCES "application"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "link" ADD CONSTRAINT "link_user_id_fkey" FOREIGN KEY ("user_id") REFERENCES "account"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "link" ADD CONSTRAINT "link_token_id_fkey" FOREIGN KEY ("token_id") REFERENCES "token"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "alert_channel" ADD CONSTRAINT "alert_channel_app_id_fkey" FOREIGN KEY ("app_id") REFERENCES "application"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "alert_event" ADD CONSTRAINT "alert_event_app_id_fkey" FOREIGN KEY ("app_id") REFERENCES "application"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "waiting_alert" ADD CONSTRAINT "waiting_alert_channel_id_fkey" FOREIGN KEY ("channel_id") REFERENCES "alert_channel"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "endpoint" ADD CONSTRAINT "endpoint_app_id_fkey" FOREIGN KEY ("app_id") REFERENCES "application"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "history_entry" ADD CONSTRAINT "history_entry_endpoint_id_fkey" FOREIGN KEY ("endpoint_id") REFERENCES "endpoint"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "message" ADD CONSTRAINT "message_app_id_fkey" FOREIGN KEY ("app_id") REFERENCES "application"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "numbering" ADD CONSTRAINT "numbering_app_id_fkey" FOREIGN KEY ("app_id") REFERENCES "application"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "delivery" ADD CONSTRAINT "delivery_endpoint_id_fkey" FOREIGN KEY ("endpoint_id") REFERENCES "endpoint"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "delivery" ADD CONSTRAINT "delivery_app_id_message_id_fkey" FOREIGN KEY ("app_id", "message_id") REFERENCES "message"("app_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "attempt" ADD CONSTRAINT "attempt_delivery_id_fkey" FOREIGN KEY ("delivery_id") REFERENCES "delivery"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "lane" ADD CONSTRAINT "lane_endpoint_id_fkey" FOREIGN KEY ("endpoint_id") REFERENCES "endpoint"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "cap" ADD CONSTRAINT "cap_app_id_fkey" FOREIGN KEY ("app_id") REFERENCES "application"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "counter" ADD CONSTRAINT "counter_endpoint_id_fkey" FOREIGN KEY ("endpoint_id") REFERENCES "endpoint"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "hook" ADD CONSTRAINT "hook_app_id_fkey" FOREIGN KEY ("app_id") REFERENCES "application"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "hook" ADD CONSTRAINT "hook_endpoint_id_fkey" FOREIGN KEY ("endpoint_id") REFERENCES "endpoint"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "recovery" ADD CONSTRAINT "recovery_endpoint_id_fkey" FOREIGN KEY ("endpoint_id") REFERENCES "endpoint"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- What follows is beyond Prisma's schema language.

-- A delivery has a track exactly while it is pending, so the indexes on `track` hold pending work alone.
ALTER TABLE "delivery" ADD CONSTRAINT "delivery_pending_check"
  CHECK ((status = 'pending') = (track IS NOT NULL) AND (track IS NULL) = (due_at IS NULL));

-- What a lane sends next. Each track is a range of its own, so a notice is found behind a million held deliveries.
CREATE INDEX "delivery_due" ON "delivery" (endpoint_id, track, due_at, id) WHERE track IS NOT NULL;
-- The breaker's probe.
CREATE INDEX "delivery_probe" ON "delivery" (endpoint_id, attempt_count, id) WHERE track IN ('first', 'held', 'recovery');
-- The head of an ordered endpoint's line.
CREATE INDEX "delivery_order" ON "delivery" (endpoint_id, seq) WHERE track IS NOT NULL AND seq IS NOT NULL;
-- What waits for a place under the cap.
CREATE INDEX "delivery_unplaced" ON "delivery" (app_id, seq, id) WHERE track = 'unplaced';
-- A double click on Redeliver or Recover sends once.
CREATE UNIQUE INDEX "delivery_sent_again" ON "delivery" (endpoint_id, message_id) WHERE track IS NOT NULL AND origin <> 'publish';

-- The list's rarer filters. An ordinary success enters none of these.
CREATE INDEX "delivery_result" ON "delivery" (endpoint_id, last_result, id) WHERE last_result <> '200';
CREATE INDEX "delivery_other_kind" ON "delivery" (endpoint_id, kind, id) WHERE kind <> 'message';
CREATE INDEX "delivery_recovery" ON "delivery" (recovery_id, status) WHERE recovery_id IS NOT NULL;

-- Partial, so that the plan for finding a message by its id can never be a walk through its application's messages.
CREATE UNIQUE INDEX "message_seq" ON "message" (app_id, seq) WHERE seq IS NOT NULL;
CREATE INDEX "message_event_id" ON "message" (app_id, event_id) WHERE event_id IS NOT NULL;
CREATE UNIQUE INDEX "message_idempotency_key" ON "message" (idempotency_key) WHERE idempotency_key IS NOT NULL;
CREATE INDEX "lane_unwell" ON "lane" (state) WHERE state <> 'healthy';

-- Every finished delivery leaves dead entries at the head of the pending indexes, however large the table is.
ALTER TABLE "delivery" SET (autovacuum_vacuum_scale_factor = 0.01, autovacuum_vacuum_threshold = 20000);
-- These rows change all the time. Room on the page lets them change without touching an index.
ALTER TABLE "lane" SET (fillfactor = 40);
ALTER TABLE "counter" SET (fillfactor = 80);
ALTER TABLE "numbering" SET (fillfactor = 50);

-- Publishes inside the caller's transaction, and returns the message's id. It only leaves a row and a job for a worker,
-- which runs the ordinary publish, so a transaction that stays open holds no lock that a delivery needs.
-- What the worker would refuse is refused here, while the caller can still hear it.
CREATE FUNCTION "publish"(app text, event_type text, payload text, event_id text DEFAULT NULL) RETURNS text
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  found_app text;
  new_id text;
BEGIN
  SELECT a.id INTO found_app FROM teslim.application a
  WHERE (a.id = app OR a.uid = app) AND a.deleted_at IS NULL ORDER BY a.id = app DESC LIMIT 1;
  IF found_app IS NULL THEN
    RAISE EXCEPTION 'There is no application "%".', app USING ERRCODE = 'no_data_found';
  END IF;

  event_type := trim(event_type);
  event_id := trim(event_id);
  IF event_type IS NULL OR event_type !~ '^[a-zA-Z0-9_.-]+$' OR length(event_type) > 256 THEN
    RAISE EXCEPTION 'event_type must be 1 to 256 letters, digits, dots, dashes and underscores.' USING ERRCODE = 'invalid_parameter_value';
  ELSIF event_type IN ('delivery.degraded', 'delivery.restored', 'delivery.disabled', 'delivery.throttled') THEN
    RAISE EXCEPTION '"%" is a notice, which only Teslim publishes.', event_type USING ERRCODE = 'invalid_parameter_value';
  ELSIF event_id !~ '^[a-zA-Z0-9_.-]+$' OR length(event_id) > 256 THEN
    RAISE EXCEPTION 'event_id must be 1 to 256 letters, digits, dots, dashes and underscores.' USING ERRCODE = 'invalid_parameter_value';
  ELSIF payload IS NULL THEN
    RAISE EXCEPTION 'payload must be JSON text, not NULL.' USING ERRCODE = 'null_value_not_allowed';
  ELSIF octet_length(payload) > 1048576 THEN
    RAISE EXCEPTION 'payload is larger than 1 MiB.' USING ERRCODE = 'program_limit_exceeded';
  END IF;

  payload := trim(payload, E' \t\r\n' || chr(65279));
  -- Depth is judged on the brackets alone, once strings are out of the way.
  IF octet_length(payload) - octet_length(translate(payload, '[{', '')) > 128 AND EXISTS (
    SELECT FROM (
      SELECT sum(CASE WHEN bracket IN ('[', '{') THEN 1 ELSE -1 END) OVER (ORDER BY place) AS depth
      FROM unnest(string_to_array(regexp_replace(payload, '"([^"\\]|\\.)*"|[^][{}"]+', '', 'g'), NULL))
        WITH ORDINALITY AS brackets(bracket, place)
    ) AS depths WHERE depth > 128
  ) THEN
    RAISE EXCEPTION 'payload is nested more than 128 deep.' USING ERRCODE = 'program_limit_exceeded';
  END IF;
  PERFORM payload::json;

  IF event_id IS NULL THEN
    new_id := lpad(to_hex((extract(epoch FROM clock_timestamp()) * 1000)::bigint), 12, '0')
      || '7' || substr(replace(gen_random_uuid()::text, '-', ''), 14);
  ELSE
    new_id := left(encode(sha256(convert_to(concat_ws(E'\n', found_app, event_type, event_id), 'UTF8')), 'hex'), 32);
    IF EXISTS (SELECT FROM teslim.message m WHERE m.app_id = found_app AND m.id = new_id AND m.payload <> publish.payload) THEN
      RAISE EXCEPTION 'Message % has already been published with another payload.', new_id USING ERRCODE = 'unique_violation';
    END IF;
  END IF;

  INSERT INTO teslim.outbox (app_id, message_id, kind, event_type, event_id, payload)
  VALUES (found_app, new_id, 'message', publish.event_type, publish.event_id, publish.payload);
  PERFORM teslim_queue.add_job('outbox');
  RETURN new_id;
END
$$;

REVOKE ALL ON FUNCTION "publish" FROM PUBLIC;
