import pg from 'pg';
import { onTestFinished, vi } from 'vitest';
import { createApi } from '@/api/app';
import { MovedClock } from '@/lib/base/clock';
import { checkSecret } from '@/lib/base/secrets/check-secret';
import { upgrade } from '@/lib/upgrade/upgrade';
import { parseDuration } from '@/policy/time';
import { OPERATOR_KEY, testContext } from '@/test/support/context';
import { createDatabase } from '@/test/support/database';
import { startReceiver } from '@/test/support/receiver';
import { advance } from '@/worker/move-clock';
import { startWorker } from '@/worker/start';

/** A call, with its body as text; a wait; or what the receiver answers from then on. */
export type Step = { call?: string; body?: string; token?: string; key?: string; wait?: string; answers?: unknown };

/** What differs from run to run, such as an id, stands in a recording as `{{name}}`. */
export type Values = Record<string, string>;

export const PLACEHOLDER = /\{\{(\w+)\}\}/g;

export const OPERATOR = { email: 'operator@example.com', password: 'the recorded password' };

export function fill<T>(recorded: T, values: Values): T {
  return JSON.parse(JSON.stringify(recorded).replace(PLACEHOLDER, (whole, name) => values[name] ?? whole));
}

/** Starts Teslim as the command does, with its clock at `time`, on a new database or on a restored `dump`. */
export async function startStage(time: string, dump?: string) {
  const { url, connections, drop } = await createDatabase({ empty: dump !== undefined });
  onTestFinished(drop);
  if (dump) {
    const client = new pg.Client(url);
    await client.connect();
    await client.query(dump).finally(() => client.end());
  }
  const clock = new MovedClock(Date.parse(time));
  const ctx = testContext(connections, { clock, env: { TESLIM_URL: 'https://teslim.example' } });
  await upgrade(connections, ctx.log, { vault: ctx.vault });
  await checkSecret(ctx);
  const [api, worker, receiver] = [createApi(ctx), await startWorker(ctx), await startReceiver()];
  let stopping;
  const stop = () => (stopping ??= worker.stop(0).then(() => Promise.all([ctx.sender.close(), receiver.close()])));
  onTestFinished(stop);

  async function call({ call: line, body, token = OPERATOR_KEY, key }: Step) {
    const [method, path] = line.split(' ');
    const headers = { authorization: `Bearer ${token}`, ...(key && { 'idempotency-key': key }) };
    const response = await api.request(`/api/v1${path}`, { method, body, headers });
    const text = await response.text();
    return { status: response.status, answer: text ? JSON.parse(text) : null };
  }

  /** Takes a step, and returns the API's answer and the webhooks that followed. */
  async function take(step: Step) {
    if (step.answers) receiver.answerWith(step.answers);
    const before = receiver.requests.length;
    // Lanes wait for the answer, whose `inFlight` would otherwise depend on who was quicker.
    const wakes = vi.spyOn(worker.lanes, 'wake').mockImplementation(() => {});
    const outcome = step.call ? await call(step) : {};
    const heldBack = [...wakes.mock.calls];
    wakes.mockRestore();
    for (const wake of heldBack) worker.lanes.wake(...wake);
    await advance(ctx, clock, [worker], parseDuration(step.wait ?? '0s'));
    const received = receiver.requests.slice(before).map(({ path, headers, body }) => ({ path, headers, body }));
    return { ...outcome, received: received.sort((a, b) => a.path.localeCompare(b.path)) };
  }

  return { ctx, url, take, stop, receiverHost: new URL(receiver.origin).host };
}
