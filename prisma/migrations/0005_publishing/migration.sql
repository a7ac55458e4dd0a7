-- A publish's Idempotency-Key moves from its messages to a row of its own, which stands for the whole request.
-- lib/upgrade copies the keys, and then drops their column.
CREATE TABLE "publish_key" (
    "key" TEXT COLLATE "C" NOT NULL,
    "digest" TEXT,
    "app_ids" TEXT[],
    "message_ids" TEXT[],
    "refusals" JSONB,
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "publish_key_pkey" PRIMARY KEY ("key")
);
CREATE INDEX "publish_key_created_at_idx" ON "publish_key"("created_at");

ALTER TABLE "message" ADD COLUMN "erase_at" TIMESTAMPTZ(3), ADD COLUMN "erased_checksum" TEXT, ADD COLUMN "ordering_key" TEXT;

ALTER TABLE "idempotent_answer" ADD COLUMN "delivery_id" TEXT COLLATE "C";
CREATE INDEX "idempotent_answer_delivery" ON "idempotent_answer" (delivery_id) WHERE delivery_id IS NOT NULL;

ALTER TABLE "outbox" ADD COLUMN "failure" JSONB, ADD COLUMN "failed_at" TIMESTAMPTZ(3), ADD COLUMN "refused" BOOLEAN NOT NULL DEFAULT false,
    ADD COLUMN "channels" TEXT[] DEFAULT ARRAY[]::TEXT[], ADD COLUMN "tags" TEXT[] DEFAULT ARRAY[]::TEXT[], ADD COLUMN "ordering_key" TEXT;
DELETE FROM "outbox" later USING "outbox" earlier
WHERE (later.app_id, later.message_id, later.payload) = (earlier.app_id, earlier.message_id, earlier.payload) AND later.id > earlier.id;
UPDATE "outbox" later
SET refused = true, failed_at = now(), failure = jsonb_build_object('reason', 'other-payload', 'params', jsonb_build_object('id', later.message_id))
FROM "outbox" earlier WHERE (later.app_id, later.message_id) = (earlier.app_id, earlier.message_id) AND later.id > earlier.id;
-- Two transactions that publish one event take turns here.
CREATE UNIQUE INDEX "outbox_message" ON "outbox" (app_id, message_id) WHERE NOT refused;
-- Applications take turns in the outbox.
CREATE INDEX "outbox_app_id_id_idx" ON "outbox"("app_id", "id");

-- What an erased message keeps of its payload: enough to tell a repeat from another event, and too little to give it back.
CREATE FUNCTION "checksum"(message_id text, payload text) RETURNS text LANGUAGE sql STABLE
RETURN left(encode(sha256(convert_to(message_id || payload, 'UTF8')), 'hex'), 8);

-- With more arguments it is another function to PostgreSQL, which takes over the old one's owner and grants below.
CREATE FUNCTION "publish"(
  app text, event_type text, payload text, event_id text DEFAULT NULL, channels text[] DEFAULT NULL, tags text[] DEFAULT NULL,
  ordering_key text DEFAULT NULL, id text DEFAULT NULL, if_exists boolean DEFAULT false
) RETURNS text
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET standard_conforming_strings = on AS $$
DECLARE
  blanks CONSTANT text := E' \t\r\n' || chr(160) || chr(65279);
  label CONSTANT text := '^[a-zA-Z0-9_.:#@/+=-]{1,128}$';
  label_rule CONSTANT text := '1 to 128 letters, digits or any of _ . : # @ / + = -';
  found_app text;
  new_id text;
  differing text;
BEGIN
  app := trim(app, blanks);
  event_type := trim(event_type, blanks);
  event_id := trim(event_id, blanks);
  ordering_key := trim(ordering_key, blanks);
  id := lower(trim(id, blanks));
  IF event_type IS NULL OR event_type !~ '^[a-zA-Z0-9_.-]+$' OR length(event_type) > 256 THEN
    RAISE EXCEPTION 'event_type must be 1 to 256 letters, digits, dots, dashes and underscores.' USING ERRCODE = 'invalid_parameter_value';
  ELSIF event_type IN ('delivery.degraded', 'delivery.restored', 'delivery.disabled', 'delivery.throttled') THEN
    RAISE EXCEPTION '"%" is a notice, which only Teslim publishes.', event_type USING ERRCODE = 'invalid_parameter_value';
  ELSIF event_id !~ '^[a-zA-Z0-9_.-]+$' OR length(event_id) > 256 THEN
    RAISE EXCEPTION 'event_id must be 1 to 256 letters, digits, dots, dashes and underscores.' USING ERRCODE = 'invalid_parameter_value';
  ELSIF ordering_key !~ label THEN
    RAISE EXCEPTION 'ordering_key must be %', label_rule USING ERRCODE = 'invalid_parameter_value';
  ELSIF id !~ '^[0-9a-f]{32}$' THEN
    RAISE EXCEPTION 'id must be 32 hexadecimal digits.' USING ERRCODE = 'invalid_parameter_value';
  ELSIF cardinality(channels) > 10 OR array_ndims(channels) > 1 THEN
    RAISE EXCEPTION 'channels must be a list of at most 10.' USING ERRCODE = 'invalid_parameter_value';
  ELSIF cardinality(tags) > 10 OR array_ndims(tags) > 1 THEN
    RAISE EXCEPTION 'tags must be a list of at most 10.' USING ERRCODE = 'invalid_parameter_value';
  ELSIF payload IS NULL THEN
    RAISE EXCEPTION 'payload must be JSON text, not NULL.' USING ERRCODE = 'null_value_not_allowed';
  ELSIF octet_length(payload) > 1048576 THEN
    RAISE EXCEPTION 'payload is larger than 1 MiB.' USING ERRCODE = 'program_limit_exceeded';
  END IF;

  IF channels IS NULL AND tags IS NULL THEN
    channels := '{}';
    tags := '{}';
  ELSE
    channels := ARRAY(SELECT trim(given, blanks) FROM unnest(channels) AS given);
    tags := ARRAY(SELECT trim(given, blanks) FROM unnest(tags) AS given);
    IF EXISTS (SELECT FROM unnest(channels) AS given WHERE (given ~ label) IS NOT TRUE) THEN
      RAISE EXCEPTION 'Each of channels must be %', label_rule USING ERRCODE = 'invalid_parameter_value';
    ELSIF EXISTS (SELECT FROM unnest(tags) AS given WHERE (given ~ label) IS NOT TRUE) THEN
      RAISE EXCEPTION 'Each of tags must be %', label_rule USING ERRCODE = 'invalid_parameter_value';
    END IF;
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

  -- After the checks, so that a bad message raises whether or not its application exists.
  SELECT a.id INTO found_app FROM teslim.application a
  WHERE (a.id = app OR a.uid = app) AND a.deleted_at IS NULL ORDER BY a.id = app DESC LIMIT 1;
  IF found_app IS NULL THEN
    IF if_exists THEN RETURN NULL; END IF;
    RAISE EXCEPTION 'There is no application "%".', app USING ERRCODE = 'no_data_found';
  END IF;

  IF id IS NOT NULL THEN
    new_id := id;
  ELSIF event_id IS NULL THEN
    new_id := lpad(to_hex((extract(epoch FROM clock_timestamp()) * 1000)::bigint), 12, '0')
      || '7' || substr(replace(gen_random_uuid()::text, '-', ''), 14);
  ELSE
    new_id := left(encode(sha256(convert_to(concat_ws(E'\n', found_app, event_type, event_id), 'UTF8')), 'hex'), 32);
  END IF;

  -- This waits for an open transaction that has published the same event, so that the check below sees its row.
  INSERT INTO teslim.outbox (app_id, message_id, kind, event_type, event_id, payload, channels, tags, ordering_key)
  VALUES (found_app, new_id, 'message', publish.event_type, publish.event_id, publish.payload, publish.channels, publish.tags,
    publish.ordering_key)
  ON CONFLICT (app_id, message_id) WHERE NOT refused DO NOTHING;

  -- One statement, so that a row which a worker moves meanwhile is seen in one table or the other.
  IF event_id IS NOT NULL OR id IS NOT NULL THEN
    SELECT what INTO differing FROM (
      SELECT CASE
        WHEN e.event_type <> publish.event_type THEN 'another event type'
        WHEN publish.event_id IS NOT NULL AND e.event_id IS DISTINCT FROM publish.event_id THEN 'another event_id'
        WHEN e.payload <> publish.payload OR e.erased_checksum <> teslim.checksum(new_id, publish.payload) THEN 'another payload'
        WHEN NOT (e.channels @> publish.channels AND e.channels <@ publish.channels) THEN 'other channels'
        WHEN e.ordering_key IS DISTINCT FROM publish.ordering_key THEN 'another ordering key' END
      FROM (
        SELECT m.event_type, m.event_id, m.payload, m.erased_checksum, m.channels, m.ordering_key
        FROM teslim.message m WHERE m.app_id = found_app AND m.id = new_id
        UNION ALL
        SELECT o.event_type, o.event_id, o.payload, NULL, o.channels, o.ordering_key
        FROM teslim.outbox o WHERE o.app_id = found_app AND o.message_id = new_id AND NOT o.refused
      ) AS e
    ) AS earlier(what) WHERE what IS NOT NULL;
    IF FOUND THEN
      RAISE EXCEPTION 'Message % has already been published with %.', new_id, differing USING ERRCODE = 'unique_violation';
    END IF;
  END IF;

  -- One job serves the whole transaction. A rollback to a savepoint takes this note back along with the job.
  IF current_setting('teslim.outbox_job', true) IS DISTINCT FROM pg_current_xact_id()::text THEN
    PERFORM teslim_queue.add_job('outbox'), set_config('teslim.outbox_job', pg_current_xact_id()::text, true);
  END IF;
  RETURN new_id;
END
$$;

DO $$
DECLARE
  before pg_proc := (SELECT p FROM pg_proc p WHERE oid = 'teslim.publish(text, text, text, text)'::regprocedure);
  after regprocedure := 'teslim.publish(text, text, text, text, text[], text[], text, text, boolean)';
  granted record;
BEGIN
  EXECUTE format('ALTER FUNCTION %s OWNER TO %s', after, before.proowner::regrole);
  EXECUTE format('REVOKE ALL ON FUNCTION %s FROM PUBLIC', after);
  -- Default privileges may have given it to roles that did not have the old one.
  FOR granted IN SELECT grantee FROM pg_proc, aclexplode(proacl) WHERE oid = after AND grantee <> proowner LOOP
    EXECUTE format('REVOKE ALL ON FUNCTION %s FROM %s', after, granted.grantee::regrole);
  END LOOP;
  FOR granted IN SELECT * FROM aclexplode(before.proacl) WHERE grantee NOT IN (0, before.proowner) LOOP
    EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO %s %s', after, granted.grantee::regrole,
      CASE WHEN granted.is_grantable THEN 'WITH GRANT OPTION' END);
  END LOOP;
END
$$;
DROP FUNCTION "publish"(text, text, text, text);
