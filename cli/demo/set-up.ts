import { z } from 'zod';
import type { Client } from '@/client/client';
import { RawJson } from '@/client/raw-json';
import type { BodyOf } from '@/client/routes';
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

function catalogEntry(event: DemoEvent): BodyOf<'POST /event-type'> {
  const { name, description, groupName, highlights } = event;
  const example = event.payload();
  const schema = { ...z.toJSONSchema(schemaOf(example), { target: 'draft-7' }), examples: [example] };
  return { name, description, groupName, highlights, schemas: new RawJson(JSON.stringify({ 1: schema })) };
}

/** Makes a story's application, event types, endpoints and hooks, through the API as anyone would. */
export async function setUp(client: Client, story: Story, receiversUrl: string): Promise<void> {
  const params = { app_id: story.uid };
  for (const event of story.events) await client('POST /event-type', { body: catalogEntry(event) });
  await client('POST /app', {
    body: { uid: story.uid, name: story.name, policy: story.policy, environment: 'sandbox' },
  });
  for (const { uid, description, filterTypes } of story.endpoints) {
    const url = receiversUrl + receiverPath(story, uid);
    await client('POST /app/{app_id}/endpoint', { params, body: { uid, description, filterTypes, url } });
  }
  for (const { name, endpoint: endpointId, kind, failMode } of story.hooks) {
    await client('PUT /app/{app_id}/hook/{name}', {
      params: { ...params, name },
      body: { endpointId, kind, failMode },
    });
  }
}
