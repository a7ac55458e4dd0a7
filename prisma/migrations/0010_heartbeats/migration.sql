-- A lane is its worker's for as long as that worker's row lives. One whose worker has no row is freed by the next sweep.
ALTER TABLE "lane" RENAME COLUMN "lease_token" TO "worker_id";
ALTER TABLE "lane" DROP COLUMN "lease_until";
ALTER TABLE "worker" ADD COLUMN "beats" INTEGER NOT NULL DEFAULT 0, ADD COLUMN "lanes" INTEGER;
