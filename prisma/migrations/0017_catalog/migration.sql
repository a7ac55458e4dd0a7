-- CreateEnum
CREATE TYPE "validation" AS ENUM ('off', 'warn', 'reject');

-- AlterTable
ALTER TABLE "event_type" ADD COLUMN     "validation" "validation" NOT NULL DEFAULT 'off';

-- CreateTable
CREATE TABLE "catalog_warning" (
    "id" TEXT NOT NULL,
    "event_type" TEXT NOT NULL,
    "reason" TEXT NOT NULL,
    "params" JSONB NOT NULL,
    "count" BIGINT NOT NULL,
    "first_at" TIMESTAMPTZ(3) NOT NULL,
    "last_at" TIMESTAMPTZ(3) NOT NULL,
    "last_app_id" TEXT NOT NULL,
    "last_msg_id" TEXT NOT NULL,

    CONSTRAINT "catalog_warning_pkey" PRIMARY KEY ("id")
);
