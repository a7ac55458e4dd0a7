ALTER TYPE "link_purpose" ADD VALUE 'signUp';

ALTER TABLE "account" ADD COLUMN "verified" BOOLEAN;
CREATE INDEX "account_verified_idx" ON "account"("verified");

ALTER TABLE "token"
    ADD COLUMN "maker_user_id" TEXT COLLATE "C",
    ADD COLUMN "maker_key_id" TEXT COLLATE "C",
    ADD COLUMN "maker_setting" TEXT,
    ADD COLUMN "maker_operator_ids" TEXT[] DEFAULT ARRAY[]::TEXT[];

ALTER TABLE "link"
    ADD COLUMN "maker_user_id" TEXT COLLATE "C",
    ADD COLUMN "maker_key_id" TEXT COLLATE "C",
    ADD COLUMN "maker_setting" TEXT,
    ADD COLUMN "maker_operator_ids" TEXT[] DEFAULT ARRAY[]::TEXT[];

UPDATE "link" SET maker_user_id = user_id, user_id = NULL WHERE purpose = 'invitation';

-- Release 0.1 kept only the maker's name: a user's address, an operator key's name, or TESLIM_API_KEY, which also stood
-- for the command. A name that fits several makers gives none. An address that fits nobody is of a deleted account.
-- Any other such name is of a revoked key, which may have made its own successor, so what it made stays.
-- What ends here is expired and not deleted, so that its owner can see why it stopped.
WITH candidate AS (
    SELECT email AS name, id AS user_id, NULL AS key_id, created_at, NULL AS expires_at FROM "account"
    UNION ALL
    SELECT name, NULL, id, created_at, expires_at FROM "token" WHERE kind = 'key' AND app_id IS NULL
), found AS (
    SELECT t.id, count(c.name) AS makers, min(c.user_id) AS user_id, min(c.key_id) AS key_id
    FROM "token" t
    LEFT JOIN candidate c ON c.name = t.created_by AND c.created_at <= t.created_at
        AND (c.expires_at IS NULL OR c.expires_at > t.created_at)
        -- Of two keys of one millisecond, only the first can have made the other.
        AND (c.key_id IS NULL OR t.app_id IS NOT NULL OR (c.created_at, c.key_id) < (t.created_at, t.id))
    WHERE t.created_by <> 'TESLIM_API_KEY'
    GROUP BY t.id
)
UPDATE "token" t
SET maker_user_id = f.user_id, maker_key_id = f.key_id,
    expires_at = CASE WHEN f.makers = 0 AND t.created_by ~ '^[!-?\[-~]+@[a-z0-9.-]+$' THEN t.created_at ELSE t.expires_at END
FROM found f WHERE f.id = t.id AND f.makers <= 1;

-- Made by someone who has since been removed or demoted.
UPDATE "token" t SET expires_at = t.created_at
FROM "account" u
WHERE u.id = t.maker_user_id AND NOT u.operator AND NOT (
    t.kind = 'key' AND EXISTS (SELECT FROM "member" m WHERE m.user_id = u.id AND m.app_id = t.app_id AND NOT m.read_only)
);

CREATE INDEX "token_maker_user_id_idx" ON "token"("maker_user_id");
CREATE INDEX "token_maker_key_id_idx" ON "token"("maker_key_id");
CREATE INDEX "link_maker_user_id_idx" ON "link"("maker_user_id");
CREATE INDEX "link_maker_key_id_idx" ON "link"("maker_key_id");
CREATE INDEX "token_maker_operator_ids_idx" ON "token" USING GIN ("maker_operator_ids");
CREATE INDEX "link_maker_operator_ids_idx" ON "link" USING GIN ("maker_operator_ids");

-- What stems from those ends with them.
WITH RECURSIVE ended AS (
    SELECT id FROM "token" WHERE expires_at = created_at
    UNION
    SELECT t.id FROM "token" t JOIN ended e ON e.id = t.maker_key_id
)
UPDATE "token" t SET expires_at = t.created_at FROM ended e WHERE e.id = t.id;

-- A key that has run out is gone, as a revoked one is.
UPDATE "token" t SET maker_key_id = NULL
FROM "token" k WHERE k.id = t.maker_key_id AND k.expires_at > k.created_at AND k.expires_at <= now();

-- Nothing outlives the key that made it.
WITH RECURSIVE capped AS (
    SELECT id, expires_at FROM "token" WHERE kind = 'key' AND app_id IS NULL AND maker_key_id IS NULL
    UNION ALL
    SELECT t.id, least(t.expires_at, c.expires_at)::timestamptz(3) FROM "token" t JOIN capped c ON c.id = t.maker_key_id
)
UPDATE "token" t SET expires_at = c.expires_at
FROM capped c WHERE c.id = t.id AND c.expires_at IS DISTINCT FROM t.expires_at;

UPDATE "link" l SET expires_at = t.expires_at FROM "token" t WHERE t.id = l.token_id AND t.expires_at < l.expires_at;

ALTER TABLE "token" ADD CONSTRAINT "token_maker_user_id_fkey" FOREIGN KEY ("maker_user_id") REFERENCES "account"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "token" ADD CONSTRAINT "token_maker_key_id_fkey" FOREIGN KEY ("maker_key_id") REFERENCES "token"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "link" ADD CONSTRAINT "link_maker_user_id_fkey" FOREIGN KEY ("maker_user_id") REFERENCES "account"("id") ON DELETE CASCADE ON UPDATE CASCADE;
ALTER TABLE "link" ADD CONSTRAINT "link_maker_key_id_fkey" FOREIGN KEY ("maker_key_id") REFERENCES "token"("id") ON DELETE CASCADE ON UPDATE CASCADE;
