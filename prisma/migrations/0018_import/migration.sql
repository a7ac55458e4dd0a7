CREATE TABLE "imported_endpoint" (
    "app_id" TEXT COLLATE "C" NOT NULL,
    "key" TEXT NOT NULL,
    "became" TEXT NOT NULL,

    CONSTRAINT "imported_endpoint_pkey" PRIMARY KEY ("app_id","key")
);

ALTER TABLE "imported_endpoint" ADD CONSTRAINT "imported_endpoint_app_id_fkey" FOREIGN KEY ("app_id") REFERENCES "application"("id") ON DELETE CASCADE;
