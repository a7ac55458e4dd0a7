-- These rows change with every delivery: see `nextGeneration` in lib/engine/state/ranges.ts.
ALTER TABLE "lane" ADD COLUMN "generation" BIGINT NOT NULL DEFAULT 0,
    DROP CONSTRAINT "lane_pkey", ADD CONSTRAINT "lane_pkey" PRIMARY KEY ("app_id", "endpoint_id", "generation");
ALTER TABLE "numbering" ADD COLUMN "generation" BIGINT NOT NULL DEFAULT 0,
    DROP CONSTRAINT "numbering_pkey", ADD CONSTRAINT "numbering_pkey" PRIMARY KEY ("app_id", "generation");
ALTER TABLE "counter" ADD COLUMN "generation" INTEGER NOT NULL DEFAULT 0, DROP CONSTRAINT "counter_pkey",
    ADD CONSTRAINT "counter_pkey" PRIMARY KEY ("app_id", "endpoint_id", "bucket", "result", "generation");
