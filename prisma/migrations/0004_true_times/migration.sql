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

-- These have no id to go by. A channel that is looked at early sets its timer again, and no worker holds one now.
UPDATE waiting_alert SET raised_at = now() WHERE raised_at > now();
UPDATE alert_channel SET due_at = now() WHERE due_at > now();
UPDATE alert_channel SET lease_token = NULL, lease_until = NULL WHERE lease_until > now();

DROP FUNCTION shift_of;
