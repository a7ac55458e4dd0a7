-- An ordered endpoint has a line for each ordering key: see lib/engine/state/lines.ts.
CREATE TYPE "line_role" AS ENUM ('leads', 'follows');
ALTER TABLE "pending_delivery" ADD COLUMN "ordering_key" TEXT COLLATE "C", ADD COLUMN "line_role" "line_role";
ALTER TABLE "lane" ADD COLUMN "has_followers" BOOLEAN NOT NULL DEFAULT false;

DROP INDEX "pending_due", "pending_probe", "pending_order";

UPDATE "pending_delivery" d SET ordering_key = (SELECT ordering_key FROM "message" WHERE app_id = d.app_id AND id = d.message_id)
WHERE (SELECT ordering_key FROM "message" WHERE app_id = d.app_id AND id = d.message_id) IS NOT NULL;

-- A follower leaves the indexes from which a lane picks what to send, for one of its own.
CREATE INDEX "pending_due" ON "pending_delivery" (range_key(endpoint_id, 'due'), track, priority, due_at, id)
WHERE range_key(endpoint_id, 'due') IS NOT NULL AND line_role IS DISTINCT FROM 'follows';
CREATE INDEX "pending_probe" ON "pending_delivery" (range_key(endpoint_id, 'probe'), attempt_count, id)
WHERE range_key(endpoint_id, 'probe') IS NOT NULL AND track IN ('first', 'held', 'recovery') AND line_role IS DISTINCT FROM 'follows';
CREATE INDEX "pending_followers" ON "pending_delivery" (range_key(endpoint_id, 'followers'), track, due_at, id)
WHERE range_key(endpoint_id, 'followers') IS NOT NULL AND line_role = 'follows';

CREATE INDEX "pending_line" ON "pending_delivery" (range_key(endpoint_id, coalesce(ordering_key, '')), origin, seq)
WHERE range_key(endpoint_id, coalesce(ordering_key, '')) IS NOT NULL AND seq IS NOT NULL;

ALTER TABLE "recovery" ADD COLUMN "kind" TEXT NOT NULL DEFAULT 'recover';
