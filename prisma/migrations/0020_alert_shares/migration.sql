-- Applications share each page of events, so each one's oldest must be found without passing another's.
ALTER TABLE "alert_event" DROP CONSTRAINT "alert_event_pkey";
ALTER TABLE "alert_event" ADD CONSTRAINT "alert_event_pkey" PRIMARY KEY ("app_id", "id");
