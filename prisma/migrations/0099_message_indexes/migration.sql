-- To build these would read every message. So where there are any, lib/upgrade builds them from this text, beside live traffic.
DO $$ BEGIN
  IF to_regclass('old_delivery') IS NULL THEN
    CREATE INDEX "message_erase_at" ON "message" (erase_at, id) WHERE erase_at IS NOT NULL;
  END IF;
END $$;
