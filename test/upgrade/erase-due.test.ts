import { expect, test } from 'vitest';
import { runRetention } from '@/worker/tasks/upkeep';
import { oldDatabase } from './old-database';

test("erasing at the publisher's time takes the responses that have yet to move", async ({ skip }) => {
  const old = await oldDatabase(skip);
  await old.migrateUntil('ready');
  const repeat = { eventId: 'late', payloadRetentionHours: 1 };
  const { eventType, payload } = (
    await old.query(`select event_type as "eventType", payload::json from teslim.message where event_id = 'late'`)
  )[0];
  await old.call('POST /app/mixed/msg', { ...repeat, eventType, payload });
  old.clock.moveTo(old.clock.now() + 3_600_000);
  await runRetention(old.ctx);
  await old.migrate();

  const kept = `
    select distinct payload, response_headers::text from teslim.attempt a join teslim.delivery d on d.id = delivery_id
    join teslim.message m on m.id = message_id where m.event_id = 'late'`;
  expect(await old.query(kept)).toEqual([{ payload: null, response_headers: null }]);
});
