import { expect, onTestFinished, test } from 'vitest';
import { OPERATOR_KEY } from '@/test/support/context';
import { createDatabase } from '@/test/support/database';
import { need } from '@/test/support/needs';
import { addShop, startTeslim } from './installation';

const MIB = 1024 * 1024;

/** A gibibyte with no Content-Length, of which only as much is made as the server takes. */
function flood() {
  let left = 1024;
  return new ReadableStream({ pull: (stream) => (left-- ? stream.enqueue(Buffer.alloc(MIB, ' ')) : stream.close()) });
}

const BATCHES = {
  endless: [flood, 413],
  deep: [() => '['.repeat(15 * MIB), 422],
  'a deep payload': [() => `{"messages":[{"payload":${'['.repeat(15 * MIB)}`, 422],
  'a long payload': [() => `{"messages":[{"payload":[${'{},'.repeat(5 * MIB)}{}]}]}`, 413],
  wide: [() => `{"messages":[${'{},'.repeat(5 * MIB)}{}]}`, 413],
  'payloads with no comma between': [() => `{"messages":[${'{"payload":1}'.repeat(MIB)}]}`, 413],
  'a string of escapes that never ends': [() => `"${'\\'.repeat(15 * MIB)}`, 422],
};

test('with a heap of 160 MB, a process refuses oversized and over-deep input, and carries on', async ({ skip }) => {
  need('postgresql', skip);
  const database = await createDatabase();
  onTestFinished(database.drop);
  const teslim = await startTeslim('start', { DATABASE_URL: database.url, NODE_OPTIONS: '--max-old-space-size=160' });
  const receiver = await addShop(teslim);

  for (const [name, [make, status]] of Object.entries(BATCHES)) {
    const response = await fetch(`${teslim.url}/api/v1/msg/batch`, {
      method: 'POST',
      headers: { authorization: `Bearer ${OPERATOR_KEY}` },
      body: make(),
      duplex: 'half',
    });
    expect(response.status, `${name}: ${await response.text()}`).toBe(status);
  }

  await teslim.publish(1);
  await expect.poll(receiver.numbers).toEqual([1]);
});
