import { randomBytes } from 'node:crypto';
import { systemClock } from '@/lib/base/clock';
import { disconnect } from '@/lib/base/db/connect';
import { migrate } from '@/lib/base/db/migrate';
import { createLog } from '@/lib/base/log';
import { checkSecret } from '@/lib/base/secrets/check-secret';
import { readSettings } from '@/lib/base/settings';
import { createContext } from '@/lib/context';
import { createSender } from '@/lib/engine/send/sender';
import { openGiven, openThrowaway } from './database';
import { type Answers, type Receiver, startReceiver } from './receiver';
import { openStage, stillClock } from './stage';

export type { Answer, Answers, ReceivedRequest, Receiver } from './receiver';

export type TestOptions = {
  /** A PostgreSQL database for tests only. What an earlier `startTeslim` left in it is dropped. By default, a throwaway one. */
  databaseUrl?: string;
  /** Teslim's settings, such as `TESLIM_DEFAULT_POLICY`. None is taken from `process.env`. */
  env?: Record<string, string>;
};

export type TestTeslim = {
  /** Where its API is. It serves no portal. */
  readonly url: string;
  /** An operator's key. */
  readonly key: string;
  /** For your own tables, beside `teslim.publish`. A throwaway database has one only where PostgreSQL is installed. */
  readonly databaseUrl: string;
  /** Starts a server on loopback that keeps each request, and answers 200 unless told otherwise. */
  receiver(options?: { answers?: Answers }): Promise<Receiver>;
  /** Waits until all that is due has been sent and recorded. */
  settled(): Promise<void>;
  /** Moves Teslim's clock, by milliseconds or by such as `'1h'`, and does each thing on the way at its own time. */
  advance(duration: string | number): Promise<void>;
  /** Ends it with its receivers, and deletes a throwaway database. */
  stop(): Promise<void>;
};

// The same each time, so that a database which tests have used can be told from a real one.
const SECRET = 'the secret of every Teslim that startTeslim makes';

async function findOnlyLocalhost(hostname: string): Promise<string[]> {
  if (hostname === 'localhost') return ['127.0.0.1', '::1'];
  throw Object.assign(new Error(`getaddrinfo ENOTFOUND ${hostname}`), { code: 'ENOTFOUND' });
}

/** Starts a real Teslim in this process, with a clock that stands still until `advance` moves it. */
export async function startTeslim({ databaseUrl, env }: TestOptions = {}): Promise<TestTeslim> {
  const key = env?.TESLIM_API_KEY?.trim() || randomBytes(24).toString('base64url');
  const variables = {
    TESLIM_LOG_LEVEL: 'error',
    ...env,
    DATABASE_URL: databaseUrl,
    TESLIM_SECRET: SECRET,
    TESLIM_API_KEY: key,
  };
  const settings = readSettings(variables, { local: true });
  const log = createLog(settings.logLevel);

  const steps: (() => unknown)[] = [];
  const onStop = (step: () => unknown): void => void steps.push(step);
  let stopping: Promise<void> | undefined;
  const stop = (): Promise<void> =>
    (stopping ??= (async () => {
      for (const step of steps.reverse()) await step();
    })());

  try {
    const { connections, url } = await (settings.databaseUrl
      ? openGiven(settings.databaseUrl, SECRET, log, onStop)
      : openThrowaway(log, onStop));
    onStop(() => disconnect(connections));
    await migrate(connections.directPool, log);
    const clock = stillClock();
    // Requests keep real time, so that one which hangs times out and does not hold `settled` for ever.
    const sender = createSender({
      clock: systemClock,
      allowNetworks: settings.allowNetworks,
      lookup: findOnlyLocalhost,
    });
    const ctx = createContext({ settings, log, connections, clock, sender });
    await checkSecret(ctx);
    const stage = await openStage(ctx, clock);
    const receivers: Receiver[] = [];
    onStop(() => Promise.all(receivers.map((receiver) => receiver.close())));
    onStop(stage.close);

    const teslim = {
      url: stage.url,
      key,
      async receiver({ answers }: { answers?: Answers } = {}): Promise<Receiver> {
        const receiver = await startReceiver({ answers });
        receivers.push(receiver);
        return receiver;
      },
      settled: async (): Promise<void> => void (await stage.settle()),
      advance: stage.advance,
      stop,
    };
    // Not enumerable where it throws, so that the object can still be spread or logged.
    return Object.defineProperty(teslim, 'databaseUrl', {
      enumerable: url !== undefined,
      get() {
        if (url) return url;
        throw new Error(
          'PostgreSQL is not installed, so this Teslim runs on PGlite, which has no URL. Install it, or give startTeslim a databaseUrl.',
        );
      },
    }) as TestTeslim;
  } catch (error) {
    await stop();
    throw error;
  }
}
