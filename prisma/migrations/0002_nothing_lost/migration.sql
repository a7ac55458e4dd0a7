-- A publish's Idempotency-Key moves from its messages to a row of its own, which stands for the whole request.
CREATE TABLE "publish_key" (
    "key" TEXT COLLATE "C" NOT NULL,
    "digest" TEXT,
    "app_ids" TEXT[],
    "message_ids" TEXT[],
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "publish_key_pkey" PRIMARY KEY ("key")
);
CREATE INDEX "publish_key_created_at_idx" ON "publish_key"("created_at");

-- A batch's keys ended in a dot and the message's place. A key lasts 12 hours.
INSERT INTO "publish_key" ("key", "app_ids", "message_ids", "created_at")
SELECT request, array_agg(app_id ORDER BY place), array_agg(id ORDER BY place), max(created_at)
FROM "message", split_part(idempotency_key, '.', 1) AS request,
  LATERAL (SELECT nullif(split_part(idempotency_key, '.', 2), '')::int) AS batch(place)
WHERE idempotency_key IS NOT NULL AND created_at > (SELECT max(created_at) FROM "message") - interval '12 hours'
GROUP BY request;

ALTER TABLE "message" DROP COLUMN "idempotency_key", ADD COLUMN "erase_at" TIMESTAMPTZ(3), ADD COLUMN "erased_checksum" TEXT;
CREATE INDEX "message_erase_at" ON "message" (erase_at, id) WHERE erase_at IS NOT NULL;

ALTER TABLE "delivery" ADD COLUMN "had_arrived" BOOLEAN NOT NULL DEFAULT false, ADD COLUMN "attempts_before" INTEGER NOT NULL DEFAULT 0;
UPDATE "delivery" later SET had_arrived = true FROM "delivery" earlier
WHERE later.origin <> 'publish' AND earlier.status = 'succeeded' AND earlier.id < later.id
  AND (earlier.message_id, earlier.endpoint_id) = (later.message_id, later.endpoint_id);

ALTER TABLE "idempotent_answer" ADD COLUMN "delivery_id" TEXT COLLATE "C";
CREATE INDEX "idempotent_answer_delivery" ON "idempotent_answer" (delivery_id) WHERE delivery_id IS NOT NULL;

ALTER TABLE "outbox" ADD COLUMN "failure" JSONB, ADD COLUMN "failed_at" TIMESTAMPTZ(3), ADD COLUMN "refused" BOOLEAN NOT NULL DEFAULT false;
DELETE FROM "outbox" later USING "outbox" earlier
WHERE (later.app_id, later.message_id, later.payload) = (earlier.app_id, earlier.message_id, earlier.payload) AND later.id > earlier.id;
UPDATE "outbox" later
SET refused = true, failed_at = now(), failure = jsonb_build_object('reason', 'other-payload', 'params', jsonb_build_object('id', later.message_id))
FROM "outbox" earlier WHERE (later.app_id, later.message_id) = (earlier.app_id, earlier.message_id) AND later.id > earlier.id;
-- Two transactions that publish one event take turns here.
CREATE UNIQUE INDEX "outbox_message" ON "outbox" (app_id, message_id) WHERE NOT refused;

CREATE TABLE "expiry" (
    "endpoint_id" TEXT COLLATE "C" NOT NULL,
    "expired" INTEGER NOT NULL DEFAULT 0,
    "warned_at" TIMESTAMPTZ(3),

    CONSTRAINT "expiry_pkey" PRIMARY KEY ("endpoint_id")
);
ALTER TABLE "expiry" ADD CONSTRAINT "expiry_endpoint_id_fkey" FOREIGN KEY ("endpoint_id") REFERENCES "endpoint"("id") ON DELETE CASCADE ON UPDATE CASCADE;
-- What the retention is about to delete although it never arrived. A success does not enter it.
CREATE INDEX "delivery_failed" ON "delivery" (finished_at, id) WHERE status IN ('dead', 'skipped', 'dropped');

-- What an erased message keeps of its payload: enough to tell a repeat from another event, and too little to give it back.
CREATE FUNCTION "checksum"(message_id text, payload text) RETURNS text LANGUAGE sql STABLE
RETURN left(encode(sha256(convert_to(message_id || payload, 'UTF8')), 'hex'), 8);

-- Replaced in place, which keeps its owner and its grants.
CREATE OR REPLACE FUNCTION "publish"(app text, event_type text, payload text, event_id text DEFAULT NULL) RETURNS text
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET standard_conforming_strings = on AS $$
DECLARE
  found_app text;
  new_id text;
  differing text;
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
  END IF;

  -- This waits for an open transaction that has published the same event, so that the check below sees its row.
  INSERT INTO teslim.outbox (app_id, message_id, kind, event_type, event_id, payload)
  VALUES (found_app, new_id, 'message', publish.event_type, publish.event_id, publish.payload)
  ON CONFLICT (app_id, message_id) WHERE NOT refused DO NOTHING;

  -- One statement, so that a row which a worker moves meanwhile is seen in one table or the other.
  IF event_id IS NOT NULL THEN
    SELECT what INTO differing FROM (
      SELECT CASE
        WHEN m.payload <> publish.payload OR m.erased_checksum <> teslim.checksum(m.id, publish.payload) THEN 'another payload'
        WHEN m.channels <> '{}' THEN 'other channels' END
      FROM teslim.message m WHERE m.app_id = found_app AND m.id = new_id
      UNION ALL
      SELECT 'another payload' FROM teslim.outbox o
      WHERE o.app_id = found_app AND o.message_id = new_id AND NOT o.refused AND o.payload <> publish.payload
    ) AS earlier(what) WHERE what IS NOT NULL;
    IF FOUND THEN
      RAISE EXCEPTION 'Message % has already been published with %.', new_id, differing USING ERRCODE = 'unique_violation';
    END IF;
  END IF;

  PERFORM teslim_queue.add_job('outbox');
  RETURN new_id;
END
$$;
