-- A publish's Idempotency-Key moves from its messages to a row of its own, which stands for the whole request.
-- lib/upgrade copies the keys, and then drops their column.
CREATE TABLE "publish_key" (
    "key" TEXT COLLATE "C" NOT NULL,
    "digest" TEXT,
    "app_ids" TEXT[],
    "message_ids" TEXT[],
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "publish_key_pkey" PRIMARY KEY ("key")
);
CREATE INDEX "publish_key_created_at_idx" ON "publish_key"("created_at");

ALTER TABLE "message" ADD COLUMN "erase_at" TIMESTAMPTZ(3), ADD COLUMN "erased_checksum" TEXT;

ALTER TABLE "idempotent_answer" ADD COLUMN "delivery_id" TEXT COLLATE "C";
CREATE INDEX "idempotent_answer_delivery" ON "idempotent_answer" (delivery_id) WHERE delivery_id IS NOT NULL;

ALTER TABLE "outbox" ADD COLUMN "failure" JSONB, ADD COLUMN "failed_at" TIMESTAMPTZ(3), ADD COLUMN "refused" BOOLEAN NOT NULL DEFAULT false;
DELETE FROM "outbox" later USING "outbox" earlier
WHERE (later.app_id, later.message_id, later.payload) = (earlier.app_id, earlier.message_id, earlier.payload) AND later.id > earlier.id;
UPDATE "outbox" later
SET refused = true, failed_at = now(), failure = jsonb_build_object('reason', 'other-payload', 'params', jsonb_build_object('id', later.message_id))
FROM "outbox" earlier WHERE (later.app_id, later.message_id) = (earlier.app_id, earlier.message_id) AND later.id > earlier.id;
-- Two transactions that publish one event take turns here.
CREATE UNIQUE INDEX "outbox_message" ON "outbox" (app_id, message_id) WHERE NOT refused;
-- Applications take turns in the outbox.
CREATE INDEX "outbox_app_id_id_idx" ON "outbox"("app_id", "id");

-- What an erased message keeps of its payload: enough to tell a repeat from another event, and too little to give it back.
CREATE FUNCTION "checksum"(message_id text, payload text) RETURNS text LANGUAGE sql STABLE
RETURN left(encode(sha256(convert_to(message_id || payload, 'UTF8')), 'hex'), 8);
