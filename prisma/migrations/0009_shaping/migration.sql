ALTER TABLE "endpoint" ADD COLUMN "payload_filter" TEXT;

CREATE TABLE "scripted_request" (
    "app_id" TEXT COLLATE "C" NOT NULL,
    "delivery_id" UUID NOT NULL,
    "attempt_id" UUID NOT NULL,
    "endpoint_id" TEXT NOT NULL,
    "sealed" TEXT NOT NULL,

    CONSTRAINT "scripted_request_pkey" PRIMARY KEY ("app_id", "delivery_id", "attempt_id"),
    CONSTRAINT "scripted_request_app_id_endpoint_id_fkey" FOREIGN KEY ("app_id", "endpoint_id")
        REFERENCES "endpoint" ("app_id", "id") ON DELETE CASCADE
);

-- The endpoint comes first, so that a look for one delivery's rows cannot choose this and read all of an application's.
CREATE INDEX "scripted_request_endpoint_id_idx" ON "scripted_request" ("endpoint_id");
