-- The audit log. It has no foreign key, since it outlives what it describes.
CREATE TABLE "audit_entry" (
    "id" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "actor_kind" TEXT NOT NULL,
    "actor_id" TEXT,
    "actor_name" TEXT,
    "session_id" TEXT,
    "by_operator" BOOLEAN NOT NULL,
    "ip" TEXT,
    "action" TEXT NOT NULL,
    "app_id" TEXT,
    "target_id" TEXT,
    "changes" JSONB NOT NULL,
    "edits" JSONB,
    "readers" TEXT NOT NULL,
    "call_key" TEXT,

    CONSTRAINT "audit_entry_pkey" PRIMARY KEY ("id")
);
CREATE INDEX "audit_entry_app_id_id_idx" ON "audit_entry"("app_id", "id");
CREATE INDEX "audit_entry_target_id_id_idx" ON "audit_entry"("target_id", "id");
CREATE INDEX "audit_entry_actor_id_id_idx" ON "audit_entry"("actor_id", "id");
CREATE INDEX "audit_entry_actor_name_id_idx" ON "audit_entry"("actor_name", "id");
CREATE INDEX "audit_entry_session_id_id_idx" ON "audit_entry"("session_id", "id");
CREATE INDEX "audit_entry_ip_id_idx" ON "audit_entry"("ip", "id");
CREATE INDEX "audit_entry_action_id_idx" ON "audit_entry"("action", "id");
CREATE INDEX "audit_entry_call_key_idx" ON "audit_entry"("call_key");

CREATE TABLE "audit_address" (
    "entry_id" TEXT NOT NULL,
    "place" INTEGER NOT NULL,
    "address" TEXT NOT NULL,
    "folded" TEXT NOT NULL,

    CONSTRAINT "audit_address_pkey" PRIMARY KEY ("entry_id", "place"),
    CONSTRAINT "audit_address_entry_id_fkey" FOREIGN KEY ("entry_id") REFERENCES "audit_entry"("id") ON DELETE CASCADE ON UPDATE CASCADE
);
CREATE INDEX "audit_address_folded_idx" ON "audit_address"("folded");

ALTER TABLE "token" ADD COLUMN "scopes" TEXT[] DEFAULT ARRAY[]::TEXT[], ADD COLUMN "key_app_id" TEXT;
CREATE INDEX "token_key_app_id_idx" ON "token"("key_app_id");
ALTER TABLE "token" ADD CONSTRAINT "token_key_app_id_fkey" FOREIGN KEY ("key_app_id") REFERENCES "application"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "account" ADD COLUMN "read_only" BOOLEAN NOT NULL DEFAULT false;

ALTER TABLE "endpoint" ADD COLUMN "secrets_edited_at" TIMESTAMPTZ(3);
