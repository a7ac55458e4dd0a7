import type { Context } from '@/lib/context';
import { publishMessages } from '@/lib/engine/publish/publish';
import { callHook } from '@/lib/hooks/call-hook';
import { oneOf } from './chance';
import type { DemoEvent, Story } from './story';

async function publish(ctx: Context, story: Story, events: DemoEvent[]): Promise<void> {
  const drafts = events.map((event) => ({
    app: story.uid,
    eventType: event.name,
    payload: JSON.stringify(event.payload()),
  }));
  if (drafts.length > 0) await publishMessages(ctx, drafts);
}

/** Publishes `count` messages of the story's usual mix. */
export function publishUsual(ctx: Context, story: Story, count: number): Promise<void> {
  const mix = story.events.flatMap((event) => Array<DemoEvent>(event.weight).fill(event));
  return publish(
    ctx,
    story,
    Array.from({ length: count }, () => oneOf(mix)),
  );
}

export function publishBurst(ctx: Context, story: Story, { eventType, count }: Story['bursts'][number]): Promise<void> {
  return publish(
    ctx,
    story,
    story.events.flatMap((event) => (event.name === eventType ? Array<DemoEvent>(count).fill(event) : [])),
  );
}

export async function callAnyHook(ctx: Context, story: Story): Promise<void> {
  if (story.hooks.length === 0) return;
  const hook = oneOf(story.hooks);
  await callHook(ctx, story.uid, hook.name, JSON.stringify(hook.payload()));
}
