CREATE TABLE "teslim"."certificate_expiry" (
    "app_id" TEXT COLLATE "C" NOT NULL,
    "endpoint_id" TEXT NOT NULL,
    "fingerprint" TEXT NOT NULL,
    "subject" TEXT NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,
    "warned" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "certificate_expiry_pkey" PRIMARY KEY ("app_id", "endpoint_id", "fingerprint")
);

CREATE INDEX "certificate_expiry_warned_expires_at_idx" ON "teslim"."certificate_expiry"("warned", "expires_at");

ALTER TABLE "teslim"."certificate_expiry" ADD CONSTRAINT "certificate_expiry_app_id_endpoint_id_fkey"
    FOREIGN KEY ("app_id", "endpoint_id") REFERENCES "teslim"."endpoint"("app_id", "id") ON DELETE CASCADE;
