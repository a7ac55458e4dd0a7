import { setTimeout as sleep } from 'node:timers/promises';
import { printable } from '@/cli/printable';
import { judgeSignature, type Received, startReceiver, type Verdict } from '@/cli/receiver';
import { withTeardown } from '@/cli/teardown';
import { CommandError } from '@/lib/base/errors';
import { checkSigningSecret, PUBLIC_PREFIX, readPublicKey } from '@/lib/engine/send/signing-secret';

export type ReceiveOptions = { port: number; secret?: string; status: number; delay?: number; json?: boolean };

const VERDICTS: Record<Verdict | 'unchecked', string> = {
  valid: 'signature valid',
  wrong: 'signature WRONG for this secret',
  stale: 'signature right, but its timestamp is more than 5 minutes off',
  missing: 'no signature',
  unchecked: 'signature not checked (give --secret)',
};

function checkVerifyingKey(text: string): string {
  if (!text.startsWith(PUBLIC_PREFIX)) return checkSigningSecret(text);
  if (!readPublicKey(text))
    throw new CommandError('invalid', `A public key is "${PUBLIC_PREFIX}" followed by the base64 of 32 bytes.`);
  return text;
}

export async function receive({ port, status, delay, json, ...options }: ReceiveOptions): Promise<void> {
  const secret = options.secret === undefined ? undefined : checkVerifyingKey(options.secret.trim());

  function describe(request: Received): string {
    const signature = secret ? judgeSignature(request, secret) : 'unchecked';
    const { method, path, headers } = request;
    const body = request.body.toString();
    if (json) return JSON.stringify({ at: new Date(), method, path, headers, body, signature, status });
    const heading = `${new Date().toTimeString().slice(0, 8)} ${method} ${path}: ${VERDICTS[signature]}; answering ${status}`;
    const headerLines = Object.entries(headers).map(([name, value]) => `  ${name}: ${String(value)}`);
    return printable([heading, ...headerLines, '', body, ''].join('\n'));
  }

  await withTeardown(async ({ add, stopped, signal }) => {
    const receiver = await startReceiver(port, async (request) => {
      console.log(describe(request));
      if (delay) await sleep(delay, undefined, { signal });
      return status;
    });
    add(receiver.close);
    console.error(`Receiving at ${receiver.url}/`);
    await stopped;
  });
}
