ALTER TABLE "application"
    ADD COLUMN "contact_emails" TEXT[] DEFAULT ARRAY[]::TEXT[],
    ADD COLUMN "language" TEXT NOT NULL DEFAULT 'en';

-- The default mail goes by address, since a contact has no account. One whose account is gone keeps the id, which is no address's hash.
ALTER TABLE "alert_channel" RENAME COLUMN "user_id" TO "recipient";
ALTER INDEX "alert_channel_app_id_user_id_key" RENAME TO "alert_channel_app_id_recipient_key";
ALTER TABLE "alert_channel" ADD COLUMN "unresolved" TEXT[] DEFAULT ARRAY[]::TEXT[];

UPDATE "alert_channel"
SET "recipient" = translate(encode(sha256(convert_to(account.email, 'UTF8')), 'base64'), '+/=', '-_'),
    "triggers" = '{failing,restored,disabled,behind}'
FROM "account" WHERE account.id = "recipient";

-- Whoever asked for every alert gets the new one too. A narrower choice stays as it was made.
UPDATE "alert_channel" SET "triggers" = array_append("triggers", 'behind')
WHERE "triggers" @> '{dead,failing,degraded,restored,disabled,throttled}';
