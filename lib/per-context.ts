import type { Context } from './context';

/** For what a process must have one of, such as the queue in which its publishes gather. */
export function perContext<T>(create: (ctx: Context) => T): (ctx: Context) => T {
  const made = new WeakMap<Context, T>();
  return (ctx) => {
    const value = made.get(ctx) ?? create(ctx);
    made.set(ctx, value);
    return value;
  };
}
