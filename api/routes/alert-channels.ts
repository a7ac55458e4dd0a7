import type { z } from 'zod';
import { route } from '@/api/route';
import { alertChannelIn, alertChannelOut, alertChannelPatch, alertTestOut } from '@/api/schemas/alert-channel';
import { pageOut, pageQuery } from '@/api/schemas/common';
import type { Caller } from '@/lib/access/caller';
import { spendRateLimit } from '@/lib/access/rate-limit';
import { isReadOnlyIn, type Scope } from '@/lib/access/scope';
import { createChannel } from '@/lib/alerts/create-channel';
import { deleteChannel } from '@/lib/alerts/delete-channel';
import { type Destination, showDestination } from '@/lib/alerts/destination';
import { findChannel, listChannels, type Owner } from '@/lib/alerts/find-channel';
import { testChannel } from '@/lib/alerts/test-channel';
import { updateChannel } from '@/lib/alerts/update-channel';
import type { AlertChannel } from '@/lib/base/db/generated/client';
import { mapPage } from '@/lib/base/db/paging';
import type { Context } from '@/lib/context';

type Call = { ctx: Context; caller: Caller; scope?: Scope };

function show({ ctx, caller }: Call, channel: AlertChannel): z.input<typeof alertChannelOut> {
  const readOnly = isReadOnlyIn(caller, channel.appId ?? '');
  const destination = ctx.vault.open<Destination>(channel.sealed);
  return {
    ...channel,
    destination: showDestination(destination),
    threadId: (destination.kind === 'telegram' && destination.threadId) || null,
    // After the status come the service's own words, which may repeat the path that was called.
    lastError: (readOnly && channel.lastError?.match(/^HTTP \d+(?=:)/)?.[0]) || channel.lastError,
    state: channel.refusedAt ? 'refused' : channel.lastError ? 'failing' : 'working',
    nextTextAt: channel.dueAt,
  };
}

// A path that is a type parameter hides its own parameters' names.
const idOf = ({ params }: { params: object }): string => (params as { channel_id: string }).channel_id;

const ownerOf = (call: Call): Owner => call.scope ?? null;

/** An application's channels and the operator's have the same routes, under another path. */
// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- the client's types are inferred from it
function routesFor<Path extends '/app/{app_id}/alert-channel' | '/alert-channel'>(
  path: Path,
  whose: string,
  { read, write }: { read: 'app-read' | 'operator'; write: 'app-write' | 'operator' },
) {
  const one = `${path}/{channel_id}` as const;
  return [
    route({
      method: 'get',
      path,
      summary: `List ${whose} alert channels`,
      access: read,
      scopes: ['read'],
      query: pageQuery,
      response: pageOut(alertChannelOut),
      handle: async (call) =>
        mapPage(await listChannels(call.ctx, ownerOf(call), call.query), (channel) => show(call, channel)),
    }),
    route({
      method: 'post',
      path,
      summary: `Add to ${whose} alert channels`,
      access: write,
      audit: { action: 'alert-channel.created', shows: ['kind', 'name', 'language', 'triggers'] },
      body: alertChannelIn,
      response: alertChannelOut,
      status: 201,
      handle: async (call) => show(call, await createChannel(call.ctx, ownerOf(call), call.body)),
    }),
    route({
      method: 'get',
      path: one,
      summary: `Get one of ${whose} alert channels`,
      access: read,
      scopes: ['read'],
      response: alertChannelOut,
      handle: async (call) => show(call, await findChannel(call.ctx, ownerOf(call), idOf(call))),
    }),
    route({
      method: 'patch',
      path: one,
      summary: `Change one of ${whose} alert channels`,
      access: write,
      audit: 'alert-channel.updated',
      body: alertChannelPatch,
      response: alertChannelOut,
      handle: async (call) => show(call, await updateChannel(call.ctx, ownerOf(call), idOf(call), call.body)),
    }),
    route({
      method: 'delete',
      path: one,
      summary: `Delete one of ${whose} alert channels`,
      access: write,
      audit: 'alert-channel.deleted',
      handle: (call) => deleteChannel(call.ctx, ownerOf(call), idOf(call)),
    }),
    route({
      method: 'post',
      path: `${one}/test` as const,
      summary: `Test one of ${whose} alert channels`,
      access: write,
      audit: 'alert-channel.tested',
      response: alertTestOut,
      waitsElsewhere: true,
      async handle(call) {
        const owner = ownerOf(call);
        if (owner) await spendRateLimit(call.ctx, owner);
        return testChannel(call.ctx, owner, idOf(call));
      },
    }),
  ];
}

export const alertChannelRoutes = [
  ...routesFor('/app/{app_id}/alert-channel', 'an application’s', { read: 'app-read', write: 'app-write' }),
  ...routesFor('/alert-channel', 'the operator’s', { read: 'operator', write: 'operator' }),
];
