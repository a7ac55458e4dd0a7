import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { expect, onTestFinished, test } from 'vitest';
import { NODE_RECEIVER } from '@/components/guide/snippets';
import { buildRequest } from '@/lib/engine/send/build-request';
import { newSigningSecret } from '@/lib/engine/send/signing-secret';
import { testSender } from './fixture';

test('the guide’s receiver takes a message once, and refuses another secret’s', async () => {
  const secret = newSigningSecret();
  const child = spawn(process.execPath, ['--input-type=module', '--eval', NODE_RECEIVER], {
    env: { WEBHOOK_SECRET: secret, PORT: '0' },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => void child.kill());
  const output = createInterface(child.stdout);
  const [port] = await once(output, 'line');
  const lines: string[] = [];
  const lastLogged = new Promise((resolve) =>
    output.on('line', (line) => lines.push(line) && /^m3/.test(line) && resolve(line)),
  );

  const { sender } = testSender();
  async function send(messageId: string, signedWith: string) {
    const url = `http://127.0.0.1:${port}/`;
    const secrets = { url, secret: signedWith, retiring: [], headers: {}, extraSignature: null };
    const message = { messageId, eventType: 'order.created', payload: '{"city": "İzmir"}', createdAt: 0 };
    const request = buildRequest(
      { format: 'payload', secrets },
      { ...message, kind: 'message', deliveryId: 'dlv_1', attempt: 1 },
      Date.now(),
    );
    return (await sender.post(request, { timeoutMs: 1000 })).outcome;
  }

  const outcomes = [
    await send('m1', secret),
    await send('m1', secret),
    await send('m2', newSigningSecret()),
    await send('m3', secret),
  ];
  expect(outcomes).toMatchObject([{ status: 200 }, { status: 200 }, { status: 401 }, { status: 200 }]);
  await lastLogged;
  expect(lines).toEqual(["m1 order.created { city: 'İzmir' }", "m3 order.created { city: 'İzmir' }"]);
});

test('the docs show that same receiver', () => {
  expect(readFileSync('docs/receiving.md', 'utf8')).toContain(NODE_RECEIVER);
});
