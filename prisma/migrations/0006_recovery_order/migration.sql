-- At an ordered endpoint, what Recover sends keeps the order of publishing in a line of its own, which holds up no live message.
UPDATE "delivery" d SET seq = m.seq FROM "message" m
WHERE d.track IS NOT NULL AND d.origin = 'recover' AND m.app_id = d.app_id AND m.id = d.message_id;

DROP INDEX "delivery_order";
CREATE INDEX "delivery_order" ON "delivery" (endpoint_id, origin, seq) WHERE track IS NOT NULL AND seq IS NOT NULL;
