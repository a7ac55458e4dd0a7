ALTER TABLE "delivery" ADD COLUMN "policy_attempts" INTEGER;

-- A hook may share its name with an event type, whose deliveries would crowd its calls out of that index.
CREATE INDEX "delivery_hook" ON "delivery" (endpoint_id, event_type, id) WHERE kind = 'hook';
