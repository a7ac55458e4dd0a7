import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { expect, onTestFinished } from 'vitest';
import { readLines } from '@/cli/read-lines';
import { run, scratchFolder } from '@/test/support/command';
import { OPERATOR_KEY } from '@/test/support/context';
import { startReceiver } from '@/test/support/receiver';
import { test as base } from '@/test/support/world';

const test = base.extend({
  shop: async ({ world }, use) => {
    const { id } = await world.app();
    const env = { TESLIM_URL: world.url, TESLIM_API_KEY: OPERATOR_KEY };
    await use({
      send(content, ...flags) {
        const cwd = scratchFolder();
        writeFileSync(join(cwd, 'order.json'), content);
        return run(['send', id, 'order.created', 'order.json', ...flags], { env, cwd });
      },
      stored: async () =>
        (await world.ctx.db.prisma.message.findMany({ orderBy: { seq: 'asc' } })).map(({ payload }) => payload),
    });
  },
});

test('a file with a byte-order mark and CRLF is stored as the clean one is, digits and order intact', async ({
  shop,
}) => {
  const clean = '{\n  "b": 9007199254740993,\n  "10": 1.10,\n  "t": "İğ 😊"\n}';
  expect((await shop.send(`${clean}\n`)).stdout).toMatch(/^Published \S+\n$/);
  await shop.send(`\uFEFF${clean}\n`.replaceAll('\n', '\r\n'));
  expect(await shop.stored()).toEqual([clean, clean]);
});

test('a file that is no payload is refused with its cause', async ({ shop }) => {
  const cases = [
    ['{\n"a": 1,\n}', /order.json is not valid JSON: .* line 3/],
    ['{"a":1},"eventId":"x"', /not valid JSON/],
    ['{"a":1}\n{"a":2}\n', /add --lines/],
    [' \n', /order.json is empty/],
    [Buffer.from('{"a":1}', 'utf16le'), /not UTF-8/],
    [`{"a":"${'x'.repeat(3_000_000)}"}`, /1 MiB/],
  ];
  for (const [content, cause] of cases)
    expect(await shop.send(content)).toMatchObject({ code: 1, stderr: expect.stringMatching(cause) });
  expect(await shop.stored()).toEqual([]);
});

test('--lines sends every line in order, across batches, and skips blank ones', async ({ shop }) => {
  const lines = Array.from({ length: 1200 }, (_, n) => `{"n":${n}}`);
  const { stdout } = await shop.send(`\uFEFF${lines.join('\r\n')}\r\n\r\n`, '--lines', '--json');
  expect(JSON.parse(stdout)).toEqual({ sent: 1200, lastLine: 1200 });
  expect(await shop.stored()).toEqual(lines);
});

test('--lines names a bad line, and says exactly what was sent', async ({ shop }) => {
  const { code, stderr } = await shop.send('{"n":1}\n\n{"n":2}\n{"n":\n{"n":4}\n', '--lines');
  expect(code).toBe(1);
  expect(stderr).toMatch(
    /error: Line 4 is not valid JSON: value expected at column 6\. Sent 2 messages, up to and including line 3\.\n$/,
  );
  expect((await shop.send('[\n{"n":5}\n]\n', '--lines')).stderr).toMatch(/a whole payload\. Nothing was sent/);
  expect(await shop.stored()).toEqual(['{"n":1}', '{"n":2}']);
});

test('a batch whose answer is lost is sent again under the same key', async () => {
  const server = await startReceiver({ answers: ['reset', { status: 202, body: { data: [] } }] });
  onTestFinished(() => server.close());
  const args = ['send', 'shop', 'order.created', '--lines', '--url', server.origin, '--key', 'key'];
  expect(await run(args, { input: '{"n":1}\n' })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('Sent 1 message,'),
  });
  const [first, second] = server.requests.map(({ headers }) => headers['idempotency-key']);
  expect([first, second]).toEqual([expect.any(String), first]);
});

test('lines are the same wherever the chunks are cut', async () => {
  const bytes = Buffer.from('ğ1\r\n\r\nğ2\rğ3\nğ4');
  for (let cut = 0; cut <= bytes.length; cut++) {
    const groups = await Readable.from(
      readLines(Readable.from([bytes.subarray(0, cut), bytes.subarray(cut)]), 100),
    ).toArray();
    expect(groups.flat().map((line) => `${line.number}:${line.bytes}`)).toEqual(['1:ğ1', '2:', '3:ğ2', '4:ğ3', '5:ğ4']);
  }
});
