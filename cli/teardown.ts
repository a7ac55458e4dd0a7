/** What a command has opened, to be closed in the opposite order. */
export type Teardown = {
  add(step: () => unknown): void;
  /** Settles when the command is asked to stop. */
  stopped: Promise<void>;
  signal: AbortSignal;
  /** Makes `stopped` reject. */
  fail(error: unknown): void;
};

// npm passes a terminal's Ctrl-C on to its child, which therefore gets each one twice.
const ECHO_MS = 1000;

const PARENT_CHECK_MS = 200;

/** npm and npx pass SIGTERM to the shell that they ran us in, and Debian's dies of it without passing it on. */
function onLosingNpm(callback: () => void): void {
  const parent = process.ppid;
  if (process.env.npm_lifecycle_event)
    setInterval(() => process.ppid !== parent && callback(), PARENT_CHECK_MS).unref();
}

/** Runs a command that opens things. SIGINT and SIGTERM ask it to stop; a second one ends the process at once. */
export async function withTeardown<T>(work: (teardown: Teardown) => Promise<T>): Promise<T> {
  const steps: (() => unknown)[] = [];
  const stopping = new AbortController();
  let fail: Teardown['fail'] = () => {};
  const stopped = new Promise<void>((resolve, reject) => {
    fail = reject;
    stopping.signal.addEventListener('abort', () => resolve());
  });

  let askedAt: number | undefined;
  const stop = (): void => {
    askedAt ??= performance.now();
    if (performance.now() - askedAt > ECHO_MS) process.exit(1);
    stopping.abort();
  };
  process.on('SIGINT', stop).on('SIGTERM', stop);
  onLosingNpm(() => stopping.abort());

  try {
    return await work({ add: (step) => void steps.push(step), stopped, signal: stopping.signal, fail });
  } finally {
    for (const step of steps.reverse()) await step();
  }
}
