import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { Refusal } from '@/lib/base/errors';
import { FairLimiter } from '@/lib/base/fair-limiter';
import { PASSWORD_LENGTH } from '@/policy/access';

type Cost = { N: number; r: number; p: number };

// Of the settings that OWASP counts as equally strong, one that takes only 16 MiB a sign-in.
const COST: Cost = { N: 2 ** 14, r: 8, p: 5 };
const SALT_BYTES = 16;
const KEY_BYTES = 32;

// One client gets one.
const threads = new FairLimiter(2, 200);

// A hash keeps a core busy, so it has a thread of its own that yields to deliveries. Only Linux gives a thread its own priority.
const HASH = `
  const { getPriority, setPriority } = require('node:os');
  const { parentPort } = require('node:worker_threads');
  if (process.platform === 'linux') setPriority(Math.max(getPriority(), 10));
  parentPort.on('message', (asked) => parentPort.postMessage(require('node:crypto').scryptSync(...asked)));`;

// Threads are kept, since starting one is work at the process's own priority.
const idle: Worker[] = [];

function derive(password: string, salt: Buffer, cost: Cost, client: string): Promise<Buffer> {
  return threads.run(client, async () => {
    const thread = idle.pop() ?? new Worker(HASH, { eval: true, execArgv: [], env: {} });
    thread.ref();
    // Keyboards differ on whether "ğ" is one code point or two.
    thread.postMessage([password.normalize('NFKC'), salt, KEY_BYTES, cost]);
    const [key] = (await once(thread, 'message')) as [Uint8Array];
    thread.unref();
    idle.push(thread);
    return Buffer.from(key);
  });
}

const format = ({ N, r, p }: Cost, salt: Buffer, key: Buffer): string =>
  ['scrypt', N, r, p, salt.toString('base64url'), key.toString('base64url')].join('$');

const MATCHES_NOTHING = format(COST, Buffer.alloc(SALT_BYTES), Buffer.alloc(KEY_BYTES));

export async function hashPassword(password: string): Promise<string> {
  const { min, max } = PASSWORD_LENGTH;
  if (password.length < min || password.length > max) {
    throw new Refusal('password-length', { least: min, most: max }).at('password');
  }
  const salt = randomBytes(SALT_BYTES);
  return format(COST, salt, await derive(password, salt, COST, 'new passwords'));
}

/** Takes as long without a stored hash as with one, so that the time does not tell who has an account. */
export async function passwordMatches(
  password: string,
  stored: string | null | undefined,
  client: string,
): Promise<boolean> {
  const [, N, r, p, salt = '', key = ''] = (stored ?? MATCHES_NOTHING).split('$');
  const cost = { N: Number(N), r: Number(r), p: Number(p) };
  return timingSafeEqual(
    await derive(password, Buffer.from(salt, 'base64url'), cost, client),
    Buffer.from(key, 'base64url'),
  );
}

export function connectedRefusal(email: string): Refusal {
  return new Refusal('provider-only', { email });
}
