-- Applications take turns in the outbox.
CREATE INDEX "outbox_app_id_id_idx" ON "outbox"("app_id", "id");
