-- Release 0.1 stored a custom header's value with each attempt, unless its name suggested a secret.

-- Whether Teslim itself wrote this request header. The name of an extra signature is encrypted, so one is told from a
-- custom header only where its value holds the attempt's own timestamp.
CREATE FUNCTION is_own_header(name text, value text, sent json) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
  SELECT name ~ '^((webhook|svix)-(id|timestamp|signature)|teslim-.*)$'
    OR (name, value) IN (('content-type', 'application/json'), ('user-agent', 'Teslim'))
    OR (value ~ '^t=\d+,v1=([0-9a-f]{64}|[A-Za-z0-9+/]{43}=)$'
      AND starts_with(value, concat('t=', sent ->> 'webhook-timestamp', ',')))
$$;

-- The values in the clear that a response may quote, with their longer parts, longest first.
CREATE FUNCTION quotable_values(sent json) RETURNS text[] LANGUAGE sql IMMUTABLE AS $$
  SELECT coalesce(array_agg(spelling ORDER BY length(spelling) DESC), '{}')
  FROM json_each_text(sent) AS header,
    LATERAL (
      SELECT header.value
      UNION SELECT part FROM regexp_split_to_table(header.value, '[\s;,="]+') AS part
      WHERE length(part) >= 8 AND header.key NOT IN ('content-type', 'user-agent', 'accept')
    ) AS secret (plain),
    LATERAL (SELECT substr(to_json(plain)::text, 2, length(to_json(plain)::text) - 2)) AS quoted (escaped),
    LATERAL (SELECT plain UNION SELECT escaped UNION SELECT replace(escaped, '/', '\/')) AS spelt (spelling)
  WHERE NOT is_own_header(header.key, header.value, sent) AND length(plain) >= 4
$$;

CREATE FUNCTION mask_values(bytes bytea, secrets text[]) RETURNS bytea LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
  secret text;
  needle bytea;
BEGIN
  FOREACH secret IN ARRAY secrets LOOP
    needle := convert_to(secret, 'UTF8');
    -- Each turn shortens the bytes, since a needle is longer than the mask.
    WHILE position(needle IN bytes) > 0 LOOP
      bytes := overlay(bytes PLACING '***'::bytea FROM position(needle IN bytes) FOR length(needle));
    END LOOP;
  END LOOP;
  RETURN bytes;
END
$$;

UPDATE attempt SET
  request_headers = coalesce((
    SELECT json_object_agg(key, CASE WHEN is_own_header(key, value, request_headers) THEN value ELSE '***' END ORDER BY place)
    FROM json_each_text(request_headers) WITH ORDINALITY AS header (key, value, place)
  ), request_headers),
  response_headers = coalesce((
    SELECT json_object_agg(key, CASE
      WHEN key = 'set-cookie' OR (key <> 'content-type' AND NOT is_own_header(key, request_headers ->> key, request_headers)
        AND request_headers ->> key IS NOT NULL) THEN '***'
      ELSE convert_from(mask_values(convert_to(value, 'UTF8'), secrets), 'UTF8')
    END ORDER BY place)
    FROM quotable_values(request_headers) AS secrets,
      json_each_text(response_headers) WITH ORDINALITY AS header (key, value, place)
  ), response_headers),
  response_head = CASE WHEN response_head <> '' THEN mask_values(response_head, quotable_values(request_headers)) ELSE response_head END
WHERE response_headers ->> 'set-cookie' IS NOT NULL
  OR EXISTS (SELECT FROM json_each_text(request_headers) WHERE NOT is_own_header(key, value, request_headers));

DROP FUNCTION mask_values, quotable_values, is_own_header;
