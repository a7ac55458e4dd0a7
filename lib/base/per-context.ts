import type { Context } from '@/lib/context';

/** Its transactions carry no call's audit entry, so it is also for one on the way that is not the call's change. */
export function processOf(ctx: Context): Context {
  return ctx.process ?? ctx;
}

/** For what a process must have one of, such as the queue in which its publishes gather. */
export function perContext<T>(create: (ctx: Context) => T): (ctx: Context) => T {
  const made = new WeakMap<Context, T>();
  return (given) => {
    const ctx = processOf(given);
    const value = made.get(ctx) ?? create(ctx);
    made.set(ctx, value);
    return value;
  };
}

/**
 * For work that empties a table under one lock. Each of many jobs would wait for that lock on a connection of its own,
 * and leave none for deliveries. So a call during a run returns at once, and that run goes round once more for it.
 */
export function oneAtATime(work: (ctx: Context) => Promise<void>): (ctx: Context) => Promise<void> {
  const stateOf = perContext(() => ({ running: false, wanted: false }));
  return async (ctx) => {
    const state = stateOf(ctx);
    state.wanted = true;
    if (state.running) return;
    state.running = true;
    try {
      while (state.wanted) {
        state.wanted = false;
        await work(processOf(ctx));
      }
    } finally {
      state.running = false;
    }
  };
}
