-- An endpoint is confirmed if it has succeeded since it last failed, was disabled by its policy, or changed its URL.
UPDATE "lane" SET health = health || jsonb_build_object('confirmed', coalesce(
  (health ->> 'lastSuccessAt')::float8 >= greatest(0, (health #>> '{lastError,at}')::float8, (
    SELECT round(date_part('epoch', max(at)) * 1000) FROM "history_entry"
    WHERE endpoint_id = lane.endpoint_id
      AND (action = 'opened' OR detail ->> 'lastError' IS NOT NULL OR detail #> '{changes,url}' IS NOT NULL)
  )), false));

-- The counters counted deliveries alone. These count each message once at each endpoint.
ALTER TABLE "counter" ADD COLUMN "delivered" INTEGER NOT NULL DEFAULT 0, ADD COLUMN "missed" INTEGER NOT NULL DEFAULT 0;

UPDATE "counter" SET delivered = succeeded WHERE succeeded > 0;

-- A copy is no first try, and delivers nothing that had already arrived.
UPDATE "counter" SET
  delivered = greatest(0, delivered - copies.repeats), first_try = greatest(0, first_try - copies.first_tries)
FROM (
  SELECT d.endpoint_id, date_bin('15 minutes', arrival.at, 'epoch') AS bucket, d.last_result AS result,
    count(*) FILTER (WHERE past.arrived) AS repeats,
    count(*) FILTER (WHERE d.attempt_count = 1 AND (d.source_id IS NOT NULL OR past.arrived IS NOT NULL)) AS first_tries
  FROM "delivery" d,
    LATERAL (SELECT max(at) AS at FROM "attempt" WHERE delivery_id = d.id AND succeeded) AS arrival,
    LATERAL (
      SELECT bool_or(o.status = 'succeeded') FILTER (WHERE o.endpoint_id = d.endpoint_id) AS arrived
      FROM "delivery" o WHERE o.message_id = d.message_id AND o.id < d.id
    ) AS past
  WHERE d.kind = 'message' AND d.origin <> 'publish' AND d.status = 'succeeded'
  GROUP BY 1, 2, 3
) AS copies
WHERE (counter.endpoint_id, counter.bucket, counter.result) = (copies.endpoint_id, copies.bucket, copies.result);

INSERT INTO "counter"
  (endpoint_id, bucket, result, attempts, failures, total_ms, max_ms, succeeded, first_try, dead, skipped, dropped, missed)
SELECT endpoint_id, date_bin('15 minutes', at, 'epoch'), result, 0, 0, 0, 0, 0, 0, 0, 0, 0, count(*)
FROM (
  SELECT DISTINCT ON (endpoint_id, message_id) endpoint_id, message_id, finished_at AS at,
    CASE WHEN status = 'dead' AND reason <> 'expired' THEN coalesce(last_result, '') ELSE '' END AS result
  FROM "delivery"
  WHERE kind = 'message' AND (status IN ('skipped', 'dropped') OR status = 'dead' AND reason <> 'cancelled') AND NOT had_arrived
  ORDER BY endpoint_id, message_id, id
) AS failed
WHERE NOT EXISTS (
  SELECT FROM "delivery" o
  WHERE o.message_id = failed.message_id AND o.endpoint_id = failed.endpoint_id AND o.status = 'succeeded'
)
GROUP BY 1, 2, 3
ON CONFLICT (endpoint_id, bucket, result) DO UPDATE SET missed = excluded.missed;
