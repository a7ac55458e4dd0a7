-- An event type's priority orders an endpoint's due deliveries.
CREATE TYPE "priority" AS ENUM ('high', 'normal', 'low');
ALTER TABLE "event_type" ADD COLUMN "priority" "priority" NOT NULL DEFAULT 'normal';
