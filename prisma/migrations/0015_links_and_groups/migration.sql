-- A link made before this kept no capabilities, and was made when there were no scripts.
ALTER TABLE "token" ADD COLUMN "edits_scripts" BOOLEAN NOT NULL DEFAULT false;

ALTER TABLE "audit_entry" ADD COLUMN "groups" TEXT[];
