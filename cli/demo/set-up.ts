import { z } from 'zod';
import type { Client } from '@/cli/client';
import { receiverPath } from './receivers';
import type { DemoEvent, Story } from './story';

function schemaOf(example: unknown): z.ZodType {
  if (Array.isArray(example)) return z.array(schemaOf(example[0]));
  if (typeof example === 'string') return z.string();
  if (typeof example === 'number') return z.number();
  if (typeof example === 'boolean') return z.boolean();
  const fields = Object.entries(example as object).map(([name, value]) => [name, schemaOf(value)] as const);
  return z.looseObject(Object.fromEntries(fields));
}

function catalogEntry(event: DemoEvent): object {
  const { name, description, groupName, highlights } = event;
  const example = event.payload();
  const schema = { ...z.toJSONSchema(schemaOf(example), { target: 'draft-7' }), examples: [example] };
  return { name, description, groupName, highlights, schemas: { 1: schema } };
}

/** Makes a story's application, event types, endpoints and hooks, through the API as anyone would. */
export async function setUp(client: Client, story: Story, receiversUrl: string): Promise<void> {
  const app = `/app/${story.uid}`;
  for (const event of story.events) await client.json('POST', '/event-type', catalogEntry(event));
  await client.json('POST', '/app', { uid: story.uid, name: story.name, policy: story.policy, environment: 'sandbox' });
  for (const { uid, description, filterTypes } of story.endpoints) {
    await client.json('POST', `${app}/endpoint`, {
      uid,
      description,
      filterTypes,
      url: receiversUrl + receiverPath(story, uid),
    });
  }
  for (const { name, endpoint: endpointId, kind, failMode } of story.hooks) {
    await client.json('PUT', `${app}/hook/${name}`, { endpointId, kind, failMode });
  }
}
