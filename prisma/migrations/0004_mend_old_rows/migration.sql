-- Release 0.1 stored a custom header's value with each attempt, unless its name suggested a secret.

-- Whether Teslim itself wrote this request header. The name of an extra signature is encrypted, so one is told from a
-- custom header only where its value holds the attempt's own timestamp.
CREATE FUNCTION is_own_header(name text, value text, sent json) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
  SELECT name ~ '^((webhook|svix)-(id|timestamp|signature)|teslim-.*)$'
    OR (name, value) IN (('content-type', 'application/json'), ('user-agent', 'Teslim'))
    OR (value ~ '^t=\d+,v1=([0-9a-f]{64}|[A-Za-z0-9+/]{43}=)$'
      AND starts_with(value, concat('t=', sent ->> 'webhook-timestamp', ',')))
$$;

-- A response may quote those values, and the ones that are encrypted, so a job masks the responses and then deletes
-- these rows: see lib/secrets/mask-old-responses.ts. An extra signature has a new value each time, hence the limit.
WITH used AS (
  SELECT endpoint_id, key, value, max(id) AS last,
    row_number() OVER (PARTITION BY endpoint_id, key ORDER BY count(*) DESC, max(id) DESC) AS place
  FROM attempt, json_each_text(request_headers)
  WHERE NOT is_own_header(key, value, request_headers)
  GROUP BY endpoint_id, key, value
)
INSERT INTO setting (name, value)
SELECT 'unmasked:' || endpoint_id, json_build_object(
  'endpointId', endpoint_id, 'last', max(last), 'sent', json_agg(ARRAY[key, value]) FILTER (WHERE place <= 100))
FROM used GROUP BY endpoint_id;

UPDATE attempt SET
  request_headers = coalesce((
    SELECT json_object_agg(key, CASE WHEN is_own_header(key, value, request_headers) THEN value ELSE '***' END ORDER BY place)
    FROM json_each_text(request_headers) WITH ORDINALITY AS header (key, value, place)
  ), request_headers),
  response_headers = coalesce((
    SELECT json_object_agg(key, CASE
      WHEN key = 'set-cookie' OR (key <> 'content-type' AND NOT is_own_header(key, request_headers ->> key, request_headers)
        AND request_headers ->> key IS NOT NULL) THEN '***'
      ELSE value
    END ORDER BY place)
    FROM json_each_text(response_headers) WITH ORDINALITY AS header (key, value, place)
  ), response_headers)
WHERE response_headers ->> 'set-cookie' IS NOT NULL
  OR EXISTS (SELECT FROM json_each_text(request_headers) WHERE NOT is_own_header(key, value, request_headers));

-- In a database outside UTC, release 0.1 stored some times off by the zone's offset.

-- An id holds the true time of its making, in its first ten digits. Null unless `made` differs from that as a zone does.
CREATE FUNCTION shift_of(id text, made timestamptz) RETURNS interval LANGUAGE sql STABLE AS $$
  SELECT quarters * interval '15 minutes'
  FROM (
    SELECT extract(epoch FROM made) - sum(
      (strpos('0123456789ABCDEFGHJKMNPQRSTVWXYZ', substr(right(id, 26), place, 1)) - 1) * 32::numeric ^ (10 - place)) / 1000
    FROM generate_series(1, 10) AS place
  ) AS off (seconds), round(seconds / 900) AS quarters
  WHERE abs(quarters) BETWEEN 1 AND 56 AND abs(seconds - quarters * 900) < 5
$$;

UPDATE token SET created_at = created_at - shift_of(id, created_at), expires_at = expires_at - shift_of(id, created_at)
WHERE shift_of(id, created_at) IS NOT NULL;
UPDATE link SET created_at = created_at - shift_of(id, created_at), expires_at = expires_at - shift_of(id, created_at)
WHERE shift_of(id, created_at) IS NOT NULL;
UPDATE account SET created_at = created_at - shift_of(id, created_at) WHERE shift_of(id, created_at) IS NOT NULL;
UPDATE application SET created_at = created_at - shift_of(id, created_at), updated_at = updated_at - shift_of(id, created_at),
  policy_since = policy_since - shift_of(id, created_at)
WHERE shift_of(id, created_at) IS NOT NULL;
UPDATE endpoint SET created_at = created_at - shift_of(id, created_at), updated_at = updated_at - shift_of(id, created_at),
  policy_since = policy_since - shift_of(id, created_at)
WHERE shift_of(id, created_at) IS NOT NULL;

-- A resend. Once it has been tried, its next time is a true one.
UPDATE delivery SET created_at = created_at - shift_of(id, created_at),
  due_at = CASE WHEN due_at = created_at THEN due_at - shift_of(id, created_at) ELSE due_at END
WHERE track IS NOT NULL AND origin <> 'publish' AND shift_of(id, created_at) IS NOT NULL;

-- These have no id to go by. A channel that is looked at early sets its timer again, and no worker holds one now.
UPDATE waiting_alert SET raised_at = now() WHERE raised_at > now();
UPDATE alert_channel SET due_at = now() WHERE due_at > now();
UPDATE alert_channel SET lease_token = NULL, lease_until = NULL WHERE lease_until > now();

DROP FUNCTION is_own_header, shift_of;
