import { readFileSync } from 'node:fs';
import pg from 'pg';
import { expect, onTestFinished, test } from 'vitest';
import { hashToken } from '@/lib/access/bearer-token';
import { migrate } from '@/lib/base/db/migrate';
import { createLog } from '@/lib/base/log';
import { DEFAULT_MAIL_TRIGGERS } from '@/policy/alerts/audience';
import { TRIGGERS } from '@/policy/alerts/facts';
import { createDatabase } from '@/test/support/database';
import { need } from '@/test/support/needs';

const OLD_CHANNELS = `
  insert into teslim.account (id, email, created_at) values ('u', 'can@lale.example', now());
  insert into teslim.alert_channel (id, user_id, triggers, kind, sealed, language, pace, created_at)
  select id, user_id, triggers::text[], 'email', '', 'en', '{}', now() from (values
    ('1', null, '{dead,failing,degraded,restored,disabled,throttled}'), ('2', null, '{failing}'), ('3', 'u', '{failing,disabled}')
  ) as old(id, user_id, triggers)`;

test('a channel of 0.1 that had every trigger gains `behind`, and a developer’s mail stays theirs', async ({
  skip,
}) => {
  need('postgresql', skip);
  const { url, connections, drop } = await createDatabase({ empty: true });
  onTestFinished(drop);
  const client = new pg.Client(url);
  await client.connect();
  await client
    .query(`${readFileSync('test/release/fixtures/0.1.0.sql', 'utf8')}; ${OLD_CHANNELS}`)
    .finally(() => client.end());
  await migrate(connections.directPool, createLog('silent'));
  const { rows } = await connections.pool.query(
    'select recipient, triggers from teslim.alert_channel where length(id) = 1 order by id',
  );
  expect(rows).toEqual([
    { recipient: null, triggers: TRIGGERS },
    { recipient: null, triggers: ['failing'] },
    { recipient: hashToken('can@lale.example'), triggers: DEFAULT_MAIL_TRIGGERS },
  ]);
});
