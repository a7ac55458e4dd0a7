-- Prisma parses a json column, which rounds long numbers.
ALTER TABLE "event_type" ALTER COLUMN "schemas" TYPE TEXT USING nullif("schemas"::text, 'null');

ALTER TABLE "alert_channel"
    ADD COLUMN "name" TEXT NOT NULL DEFAULT '',
    ADD COLUMN "tested" BOOLEAN NOT NULL DEFAULT false,
    ADD COLUMN "last_error_cause" TEXT;

UPDATE "alert_channel" SET "tested" = true WHERE "last_sent_at" IS NOT NULL OR "last_error" IS NOT NULL;
