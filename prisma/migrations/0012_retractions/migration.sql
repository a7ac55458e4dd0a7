ALTER TABLE "message" ADD COLUMN "retracted_at" TIMESTAMPTZ(3);
ALTER TABLE "application" ADD COLUMN "hold_ends_at" TIMESTAMPTZ(3);

CREATE TYPE "hold_state" AS ENUM ('on', 'releasing', 'lifted');

CREATE TABLE "hold" (
    "id" TEXT COLLATE "C" NOT NULL,
    "app_id" TEXT COLLATE "C",
    "reason" TEXT NOT NULL,
    "since" TIMESTAMPTZ(3) NOT NULL,
    "state" "hold_state" NOT NULL,
    "woken_to" TEXT[] NOT NULL DEFAULT '{}',

    CONSTRAINT "hold_pkey" PRIMARY KEY ("id")
);
CREATE UNIQUE INDEX "hold_app_id_key" ON "hold"("app_id");
ALTER TABLE "hold" ADD FOREIGN KEY ("app_id") REFERENCES "application"("id") ON DELETE CASCADE ON UPDATE CASCADE;

CREATE TYPE "retraction_stage" AS ENUM ('matching', 'settling', 'responses', 'answers', 'finished', 'failed');
CREATE TYPE "receipt_outcome" AS ENUM ('accepted', 'failed', 'unanswered');

CREATE TABLE "retraction" (
    "id" TEXT COLLATE "C" NOT NULL,
    "app_id" TEXT COLLATE "C",
    "event_types" TEXT[] NOT NULL DEFAULT '{}',
    "tag" TEXT,
    "since" TIMESTAMPTZ(3),
    "until" TIMESTAMPTZ(3),
    "by_text" BOOLEAN NOT NULL,
    "sealed" TEXT,
    "erase" BOOLEAN NOT NULL,
    "dry_run" BOOLEAN NOT NULL,
    "stage" "retraction_stage" NOT NULL DEFAULT 'matching',
    "work" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "work_done" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "answers_after" TEXT NOT NULL DEFAULT '',
    "faults" INTEGER NOT NULL DEFAULT 0,
    "matched" INTEGER NOT NULL DEFAULT 0,
    "stopped" INTEGER NOT NULL DEFAULT 0,
    "already_delivered" INTEGER NOT NULL DEFAULT 0,
    "maybe_delivered" INTEGER NOT NULL DEFAULT 0,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "retraction_pkey" PRIMARY KEY ("id")
);
CREATE INDEX "retraction_app_id_idx" ON "retraction"("app_id");
CREATE INDEX "retraction_stage_idx" ON "retraction"("stage");
ALTER TABLE "retraction" ADD FOREIGN KEY ("app_id") REFERENCES "application"("id") ON DELETE CASCADE ON UPDATE CASCADE;

CREATE TABLE "retraction_part" (
    "app_id" TEXT COLLATE "C" NOT NULL,
    "id" BIGSERIAL NOT NULL,
    "retraction_id" TEXT COLLATE "C" NOT NULL,
    "stage" "retraction_stage" NOT NULL,
    "turns" INTEGER NOT NULL DEFAULT 0,
    "todo" JSONB NOT NULL,

    CONSTRAINT "retraction_part_pkey" PRIMARY KEY ("app_id", "id")
);
CREATE INDEX "retraction_part_retraction_id_stage_turns_id_idx" ON "retraction_part"("retraction_id", "stage", "turns", "id");
ALTER TABLE "retraction_part" ADD FOREIGN KEY ("app_id") REFERENCES "application"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "retraction_part" ADD FOREIGN KEY ("retraction_id") REFERENCES "retraction"("id") ON DELETE CASCADE ON UPDATE CASCADE;

CREATE TABLE "receipt" (
    "at" TIMESTAMPTZ(3) NOT NULL,
    "delivery_id" UUID NOT NULL,
    "outcome" "receipt_outcome" NOT NULL,
    "app_id" TEXT COLLATE "C" NOT NULL,
    "endpoint_id" TEXT COLLATE "C" NOT NULL,
    "retraction_id" TEXT COLLATE "C" NOT NULL,
    "message_id" TEXT COLLATE "C" NOT NULL,
    "event_type" TEXT NOT NULL,
    "result" TEXT,

    CONSTRAINT "receipt_pkey" PRIMARY KEY ("app_id", "endpoint_id", "retraction_id", "message_id")
);
CREATE INDEX "receipt_retraction_id_app_id_endpoint_id_message_id_idx" ON "receipt"("retraction_id", "app_id", "endpoint_id", "message_id");
ALTER TABLE "receipt" ADD FOREIGN KEY ("app_id", "endpoint_id") REFERENCES "endpoint"("app_id", "id") ON DELETE CASCADE;
