import { expect, test as plainTest } from 'vitest';
import { doubtOf } from '@/policy/doubt';
import { test } from '@/test/support/world';

const BODIES = {
  'html-page': [
    '<!DOCTYPE html><title>Sign in</title>',
    '\n<!-- built --> <HTML lang="tr">',
    '<?xml version="1.0"?>\n<html>',
  ],
  'error-in-json': [
    '{"success":false}',
    ' {"OK": false}',
    '{"error":"No such order"}',
    '{"errors":[{"message":"cut in the mi',
    '{"status":"FAILED"}',
    '{"statusCode":500}',
  ],
  'error-in-text': [
    '<br />\n<b>Fatal error</b>:  Uncaught PDOException',
    '\nParse error: syntax error',
    '<?php\n$id = 1;',
    'Traceback (most recent call last):',
  ],
  none: [
    '',
    'OK',
    '<b>Thanks</b>',
    'No error',
    '{',
    '{"error":null,"errors":[]}',
    '{"error":0,"status":200}',
    '{"error":"none"}',
    '{"ok":true,"status":"failed"}',
    '{"received":{"error":"Fatal error: card declined"}}',
    '{"status":{"toString":1}}',
    '["error"]',
  ],
};

plainTest.for(Object.keys(BODIES))('the doubt %s is told by the body', (doubt) => {
  for (const body of BODIES[doubt]) expect(doubtOf('message', true, body) ?? 'none', body).toBe(doubt);
});

plainTest('a hook that says no raises no doubt', () => {
  expect(doubtOf('hook', true, '{"ok":false}')).toBeNull();
});

test('a doubted success is a success, and a failure has no doubt', async ({ world }) => {
  const body = '<!doctype html><h1>Welcome</h1>';
  const endpoint = await world.endpoint({
    answers: [
      { status: 502, body },
      { status: 200, body },
    ],
  });
  await world.publish('order.created');
  await world.advance('1h');
  const [{ id }] = (await world.succeed('GET', `/app/${endpoint.appId}/delivery`)).data;
  expect(await world.succeed('GET', `/app/${endpoint.appId}/delivery/${id}`)).toMatchObject({
    status: 'succeeded',
    attempts: [{ doubt: null }, { doubt: 'html-page', succeeded: true }],
  });
  expect((await world.succeed('GET', endpoint.path)).health.state).toBe('healthy');
});
