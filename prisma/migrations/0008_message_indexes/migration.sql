-- To build these would read every message. So where there are any, lib/upgrade builds them from this text, beside live traffic.
DO $$ BEGIN
  IF to_regclass('old_delivery') IS NULL THEN
    CREATE INDEX "message_erase_at" ON "message" (erase_at, id) WHERE erase_at IS NOT NULL;
    CREATE INDEX "message_type" ON "message" (teslim.range_key(app_id, event_type), seq)
    WHERE seq IS NOT NULL AND teslim.range_key(app_id, event_type) IS NOT NULL;
    CREATE INDEX "message_labels" ON "message" USING gin (teslim.label_keys(app_id, tags, channels))
    WITH (gin_pending_list_limit = 256) WHERE tags <> '{}' OR channels <> '{}';
  END IF;
END $$;
