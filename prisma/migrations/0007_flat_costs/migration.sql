-- Figures about the whole installation. Triggers only ever add rows, so that no two transactions wait for each other
-- here, and a chore sums the rows up. Nothing fires for a delivery unless it changes its endpoint's state.
CREATE TABLE "census" (
    "app_id" TEXT COLLATE "C" NOT NULL DEFAULT '',
    "id" BIGSERIAL NOT NULL,
    "subject" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "app_policy" TEXT NOT NULL DEFAULT '',
    "count" INTEGER NOT NULL,

    CONSTRAINT "census_pkey" PRIMARY KEY ("app_id", "id")
);

-- The lanes that are not healthy, in the order of the applications' overview.
CREATE TABLE "unwell_lane" (
    "app_id" TEXT COLLATE "C" NOT NULL,
    "endpoint_id" TEXT COLLATE "C" NOT NULL,
    "rank" INTEGER NOT NULL,
    "name_key" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "unwell_lane_pkey" PRIMARY KEY ("app_id", "endpoint_id")
);
CREATE INDEX "unwell_lane_rank_name_key_app_id_idx" ON "unwell_lane"("rank", "name_key", "app_id");
ALTER TABLE "unwell_lane" ADD FOREIGN KEY ("app_id", "endpoint_id") REFERENCES "endpoint"("app_id", "id") ON DELETE CASCADE;

-- WORST_FIRST in lib/insights/endpoint-states.ts.
CREATE FUNCTION "rank_of"(state text) RETURNS int LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN array_position('{disabled,open,half-open,failing,paused,healthy}'::text[], state);

-- Without case or accents. No locale of the database's can be counted on, so the Greek and Cyrillic capitals are listed.
CREATE FUNCTION "bare_letters"(name text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN octet_length(name) = length(name) THEN lower(name COLLATE "C") ELSE
  regexp_replace(regexp_replace(translate(lower(normalize(name, NFKD) COLLATE "C"),
    U&'\0345' || 'ıςĐØŁÆŒÞÐΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩАБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯЂЄЅІЈЉЊЋЏ',
    'ιiσđøłæœþðαβγδεζηθικλμνξοπρστυφχψωабвгдежзиклмнопрстуфхцчшщъыьэюяђєѕіјљњћџ'), '[ßẞ]', 'ss', 'g'), '[\u0300-\u036f]', '', 'g') END;

-- Its bytes sort as Turkish does, which is as English with Ç, Ğ, I, Ö, Ş and Ü in their places, and numbers by their value.
CREATE FUNCTION "name_key"(name text) RETURNS text LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
  key text COLLATE "C" := translate(normalize(left(name, 100)), 'ÇĞİÖŞÜI', 'çğiöşüı');
BEGIN
  key := replace(replace(replace(replace(replace(replace(key, 'ç', 'c~'), 'ğ', 'g~'), 'ı', 'h~'), 'ö', 'o~'), 'ş', 's~'), 'ü', 'u~');
  key := regexp_replace(teslim.bare_letters(key), '[0-9]+', '000000000\&', 'g');
  RETURN left(regexp_replace(key, '0*([0-9]{10,})', '\1', 'g'), 400);
END
$$;

-- What a search for part of a name can count on finding in it, whatever `fold` in policy/fold.ts makes of the rest.
CREATE FUNCTION "searched_letters"(name text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN regexp_replace(bare_letters(name) COLLATE "C", '[^a-z0-9α-ωа-я\u0590-\u0fff\u1100-\u11ff\u3040-\u9fff]', '', 'g');

-- Every three letters in a row, and the last two and one. pg_trgm is an extension, which a role may not be able to add.
CREATE FUNCTION "trigrams"(name text) RETURNS tsvector LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE COST 1000 AS $$
DECLARE
  letters text := teslim.searched_letters(name);
BEGIN
  RETURN array_to_tsvector(ARRAY(SELECT substr(letters, at, 3) FROM generate_series(1, length(letters)) AS at));
END
$$;

-- Not partial. With no statistics the planner expects few rows to have a null `deleted_at`, and would read a whole index
-- of those for any look-up that names it.
CREATE INDEX "application_name" ON "application" ((name_key(name) COLLATE "C"), id);
CREATE INDEX "application_search" ON "application" USING gin (trigrams(name || coalesce(uid, '') || id))
WITH (gin_pending_list_limit = 256);

-- On a cluster these triggers run on the application's node. Each statement names one table and the application, and so stays there.
CREATE FUNCTION "count_lane"() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  app_key text;
BEGIN
  IF TG_OP <> 'INSERT' THEN
    INSERT INTO teslim.census (app_id, subject, name, count) VALUES (OLD.app_id, 'lane', OLD.state, -1);
  END IF;
  IF TG_OP <> 'DELETE' THEN
    INSERT INTO teslim.census (app_id, subject, name, count) VALUES (NEW.app_id, 'lane', NEW.state, 1);
  END IF;
  IF NEW.state <> 'healthy' THEN
    SELECT teslim.name_key(name) INTO app_key FROM teslim.application WHERE id = NEW.app_id;
    INSERT INTO teslim.unwell_lane VALUES (NEW.app_id, NEW.endpoint_id, teslim.rank_of(NEW.state), app_key)
    ON CONFLICT (app_id, endpoint_id) DO UPDATE SET rank = excluded.rank, name_key = excluded.name_key;
  ELSIF OLD.state <> 'healthy' THEN
    DELETE FROM teslim.unwell_lane WHERE app_id = OLD.app_id AND endpoint_id = OLD.endpoint_id;
  END IF;
  RETURN NULL;
END
$$;
CREATE TRIGGER "count_lane" AFTER INSERT OR DELETE ON "lane" FOR EACH ROW EXECUTE FUNCTION "count_lane"();
CREATE TRIGGER "count_lane_again" AFTER UPDATE OF state ON "lane"
FOR EACH ROW WHEN (OLD.state <> NEW.state) EXECUTE FUNCTION "count_lane"();

-- Edits of an application and of its endpoints take turns, and both are marked as deleted before their rows go.
CREATE FUNCTION "count_endpoint"() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  inherited text;
BEGIN
  SELECT policy INTO inherited FROM teslim.application WHERE id = NEW.app_id;
  IF TG_OP = 'UPDATE' AND OLD.deleted_at IS NULL THEN
    INSERT INTO teslim.census (app_id, subject, name, app_policy, count)
    VALUES (NEW.app_id, 'endpoint', coalesce(OLD.policy, inherited), inherited, -1);
  END IF;
  IF NEW.deleted_at IS NULL THEN
    INSERT INTO teslim.census (app_id, subject, name, app_policy, count)
    VALUES (NEW.app_id, 'endpoint', coalesce(NEW.policy, inherited), inherited, 1);
  END IF;
  RETURN NULL;
END
$$;
CREATE TRIGGER "count_endpoint" AFTER INSERT OR UPDATE OF policy, deleted_at ON "endpoint" FOR EACH ROW EXECUTE FUNCTION "count_endpoint"();

-- On a cluster every node has a copy of `application`, with its triggers. Only the coordinator's are to act.
CREATE FUNCTION "is_copy"() RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
  IF to_regclass('pg_catalog.pg_dist_local_group') IS NULL THEN RETURN false; END IF;
  RETURN (SELECT groupid <> 0 FROM pg_catalog.pg_dist_local_group);
END
$$;

CREATE FUNCTION "count_application"() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  own record;
BEGIN
  IF teslim.is_copy() THEN RETURN NULL; END IF;
  IF TG_OP = 'UPDATE' AND OLD.deleted_at IS NULL THEN
    INSERT INTO teslim.census (app_id, subject, name, count) VALUES (NEW.id, 'application', OLD.policy, -1);
  END IF;
  IF NEW.deleted_at IS NULL THEN
    INSERT INTO teslim.census (app_id, subject, name, count) VALUES (NEW.id, 'application', NEW.policy, 1);
  END IF;
  IF OLD.policy <> NEW.policy THEN
    FOR own IN SELECT policy, count(*)::int FROM teslim.endpoint WHERE app_id = NEW.id AND deleted_at IS NULL GROUP BY 1 LOOP
      INSERT INTO teslim.census (app_id, subject, name, app_policy, count)
      VALUES (NEW.id, 'endpoint', coalesce(own.policy, OLD.policy), OLD.policy, -own.count),
        (NEW.id, 'endpoint', coalesce(own.policy, NEW.policy), NEW.policy, own.count);
    END LOOP;
  END IF;
  RETURN NULL;
END
$$;
-- At the commit, since Citus may still be copying an insert's rows to the node that the count is for.
CREATE CONSTRAINT TRIGGER "count_new_application" AFTER INSERT ON "application" INITIALLY DEFERRED
FOR EACH ROW EXECUTE FUNCTION "count_application"();
CREATE TRIGGER "count_application" AFTER UPDATE OF policy, deleted_at ON "application"
FOR EACH ROW EXECUTE FUNCTION "count_application"();

-- Whoever renames an application holds its lanes, so none of them is writing the old name here.
CREATE FUNCTION "rename_unwell"() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF teslim.is_copy() THEN RETURN NULL; END IF;
  UPDATE teslim.unwell_lane SET name_key = teslim.name_key(NEW.name) WHERE app_id = NEW.id;
  RETURN NULL;
END
$$;
CREATE TRIGGER "rename_unwell" AFTER UPDATE OF name ON "application"
FOR EACH ROW WHEN (OLD.name <> NEW.name) EXECUTE FUNCTION "rename_unwell"();

INSERT INTO "census" (subject, name, app_policy, count)
SELECT 'lane', state, '', count(*) FROM "lane" GROUP BY 2
UNION ALL SELECT 'application', policy, '', count(*) FROM "application" WHERE deleted_at IS NULL GROUP BY 2
UNION ALL SELECT 'endpoint', coalesce(e.policy, a.policy), a.policy, count(*)
FROM "endpoint" e JOIN "application" a ON a.id = e.app_id WHERE e.deleted_at IS NULL GROUP BY 2, 3;

INSERT INTO "unwell_lane"
SELECT app_id, endpoint_id, rank_of(state), name_key(name) FROM "lane" JOIN "application" ON id = app_id WHERE state <> 'healthy';

DROP INDEX "lane_unwell";
CREATE INDEX "lane_unwell" ON "lane" (state, app_id, endpoint_id) WHERE state <> 'healthy';

-- For the sweeper. A lane that sends all it has keeps its null here, and so is still updated in place.
CREATE INDEX "lane_timer" ON "lane" (wake_at) WHERE wake_at IS NOT NULL;

CREATE TABLE "wake_note" (
    "at" TIMESTAMPTZ(3) NOT NULL DEFAULT clock_timestamp(),
    "id" BIGSERIAL NOT NULL,
    "lanes" JSON NOT NULL,

    CONSTRAINT "wake_note_pkey" PRIMARY KEY ("at", "id")
);

CREATE TABLE "hastening" (
    "app_id" TEXT COLLATE "C" NOT NULL,
    "endpoint_id" TEXT COLLATE "C" NOT NULL,
    "cursor" TEXT NOT NULL,
    "until" TEXT NOT NULL,

    CONSTRAINT "hastening_pkey" PRIMARY KEY ("app_id", "endpoint_id")
);
ALTER TABLE "hastening" ADD FOREIGN KEY ("app_id", "endpoint_id") REFERENCES "endpoint"("app_id", "id") ON DELETE CASCADE;

CREATE INDEX "application_deleted" ON "application" (id) WHERE deleted_at IS NOT NULL;
CREATE INDEX "endpoint_deleted" ON "endpoint" (app_id, id) WHERE deleted_at IS NOT NULL;
CREATE INDEX "outbox_failed" ON "outbox" (id) WHERE failed_at IS NOT NULL;

-- Which endpoints had failures on a day. A success does not enter it, and the table is empty until lib/upgrade fills it.
CREATE FUNCTION "day_of"(at timestamptz) RETURNS timestamptz LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN date_bin('24 hours', at, '1970-01-01 00:00Z');
CREATE INDEX "finished_failed_by_day" ON "finished_delivery" (day_of(finished_at), app_id, endpoint_id)
WHERE status <> 'succeeded' AND day_of(finished_at) IS NOT NULL;

-- The keys of a message's tags and channels, in an index that messages without either do not enter.
CREATE FUNCTION "label_keys"(app_id text, tags text[], channels text[]) RETURNS bigint[] LANGUAGE plpgsql IMMUTABLE PARALLEL SAFE AS $$
DECLARE
  label text;
  keys bigint[] := '{}';
BEGIN
  FOREACH label IN ARRAY coalesce(tags, '{}') LOOP keys := keys || teslim.range_key(app_id, 'tag ' || label); END LOOP;
  FOREACH label IN ARRAY coalesce(channels, '{}') LOOP keys := keys || teslim.range_key(app_id, 'channel ' || label); END LOOP;
  RETURN keys;
END
$$;

CREATE INDEX "finished_cancelled" ON "finished_delivery" (range_key(endpoint_id, 'cancelled'), id)
WHERE range_key(endpoint_id, 'cancelled') IS NOT NULL AND reason = 'cancelled';
