ALTER TABLE "message" ADD COLUMN "trace_context" TEXT;

ALTER TABLE "outbox" ADD COLUMN "added_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP;

-- The operational endpoints are in no count. The id is OPERATIONAL_APP_ID in policy/operational.ts.
DROP TRIGGER "count_lane" ON "lane";
DROP TRIGGER "count_lane_again" ON "lane";
DROP TRIGGER "count_endpoint" ON "endpoint";
CREATE TRIGGER "count_lane" AFTER INSERT ON "lane"
FOR EACH ROW WHEN (NEW.app_id <> 'app_00000000000000000000000000') EXECUTE FUNCTION "count_lane"();
CREATE TRIGGER "count_lane_gone" AFTER DELETE ON "lane"
FOR EACH ROW WHEN (OLD.app_id <> 'app_00000000000000000000000000') EXECUTE FUNCTION "count_lane"();
CREATE TRIGGER "count_lane_again" AFTER UPDATE OF state ON "lane"
FOR EACH ROW WHEN (OLD.state <> NEW.state AND NEW.app_id <> 'app_00000000000000000000000000') EXECUTE FUNCTION "count_lane"();
CREATE TRIGGER "count_endpoint" AFTER INSERT OR UPDATE OF policy, deleted_at ON "endpoint"
FOR EACH ROW WHEN (NEW.app_id <> 'app_00000000000000000000000000') EXECUTE FUNCTION "count_endpoint"();
