import { setTimeout as sleep } from 'node:timers/promises';
import { createApi } from '@/api/app';
import { ownClient } from '@/cli/client';
import type { Teardown } from '@/cli/teardown';
import type { Client } from '@/client/client';
import { CommandError } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { createSender } from '@/lib/engine/send/sender';
import { HOUR_MS, type Instant } from '@/policy/time';
import { chance, oneOf } from './chance';
import { FastForward } from './fast-forward';
import { HISTORY_MS, makeHistory } from './history';
import { messaging } from './messaging';
import { plugIn } from './plug-in';
import { startReceivers } from './receivers';
import { restaurant } from './restaurant';
import { setUp } from './set-up';
import { callAnyHook, publishUsual } from './traffic';

export type Demo = { goLive(): void };

type Birth = { at: Instant; receiversUrl: string };

const STORIES = [restaurant, messaging, plugIn];
const BIRTH = 'demo';
const LIVE_EVERY_MS = 3000;

function clientOf(ctx: Context): Client {
  return ownClient('http://127.0.0.1', ctx.settings.apiKey ?? '', createApi(ctx).request);
}

async function saveBirth({ db }: Context, birth: Birth): Promise<void> {
  const value = JSON.stringify(birth);
  await db.prisma.setting.upsert({ where: { name: BIRTH }, create: { name: BIRTH, value }, update: { value } });
}

async function makePast(live: Context, signal: AbortSignal): Promise<Birth> {
  console.log(`Making ${HISTORY_MS / HOUR_MS} hours of history, by running the engine on a moved clock…`);
  const at = live.clock.now();
  const clock = new FastForward(at - HISTORY_MS);
  const sender = clock.watch(createSender({ clock, allowNetworks: live.settings.allowNetworks }));
  // What happened in the past is for the portal to show, and would flood the terminal.
  const ctx = { ...live, clock, sender, log: live.log.child({}, { level: 'error' }) };
  const receivers = await startReceivers(STORIES, 0, at, clock);
  try {
    for (const story of STORIES) await setUp(clientOf(ctx), story, receivers.url);
    const birth = { at, receiversUrl: receivers.url };
    await saveBirth(ctx, birth);
    await makeHistory(ctx, clock, STORIES, at, signal);
    return birth;
  } finally {
    await sender.close();
    await receivers.close();
  }
}

/** For when something else has taken the receivers' port since the last start. */
async function moveEndpoints(ctx: Context, from: string, to: string): Promise<void> {
  const where = { url: { startsWith: `${from}/` }, deletedAt: null };
  for (const { appId, id, url } of await ctx.db.prisma.endpoint.findMany({ where })) {
    const params = { app_id: appId, endpoint_id: id };
    await clientOf(ctx)('PATCH /app/{app_id}/endpoint/{endpoint_id}', { params, body: { url: url.replace(from, to) } });
  }
}

async function sendTraffic(ctx: Context, signal: AbortSignal): Promise<void> {
  while (await sleep(LIVE_EVERY_MS, true, { signal }).catch(() => false)) {
    const story = oneOf(STORIES);
    await (chance(0.1) && story.hooks.length > 0 ? callAnyHook(ctx, story) : publishUsual(ctx, story, 1)).catch(
      (err: unknown) => {
        // A visitor may have deleted the application or the hook.
        if (!(err instanceof CommandError)) ctx.log.warn({ err }, 'the demo could not send a message');
      },
    );
  }
}

/** Starts the demo's receivers, after making its applications and their past if this is the first time. No worker may run yet. */
export async function openDemo(ctx: Context, teardown: Teardown): Promise<Demo> {
  const saved = await ctx.db.prisma.setting.findUnique({ where: { name: BIRTH } });
  const birth = saved ? (JSON.parse(saved.value) as Birth) : await makePast(ctx, teardown.signal);

  const timing = {
    now: (): Instant => ctx.clock.now(),
    wait: (ms: number): Promise<void> => sleep(ms, undefined, { ref: false }),
  };
  const receivers = await startReceivers(STORIES, Number(new URL(birth.receiversUrl).port), birth.at, timing);
  teardown.add(receivers.close);
  if (receivers.url !== birth.receiversUrl) {
    await moveEndpoints(ctx, birth.receiversUrl, receivers.url);
    await saveBirth(ctx, { ...birth, receiversUrl: receivers.url });
  }

  return {
    goLive() {
      console.log(`This is a demo, with made-up traffic. To mend a broken endpoint, point it at ${receivers.url}/ok\n`);
      const stopping = new AbortController();
      const traffic = sendTraffic(ctx, stopping.signal);
      teardown.add(() => (stopping.abort(), traffic));
    },
  };
}
