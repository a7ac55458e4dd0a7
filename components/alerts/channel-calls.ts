import type { Client } from '@/client/client';
import type { AnswerOf, BodyOf } from '@/client/routes';

/** An application's `params`, or null for the operator. */
export type Owner = { app_id: string } | null;

export type NewChannel = BodyOf<'POST /alert-channel'>;
export type ChannelChanges = BodyOf<'PATCH /alert-channel/{channel_id}'>;

export function addChannel(api: Client, owner: Owner, body: NewChannel): Promise<unknown> {
  return owner
    ? api('POST /app/{app_id}/alert-channel', { params: owner, body })
    : api('POST /alert-channel', { body });
}

export function changeChannel(api: Client, owner: Owner, id: string, body: ChannelChanges): Promise<unknown> {
  return owner
    ? api('PATCH /app/{app_id}/alert-channel/{channel_id}', { params: { ...owner, channel_id: id }, body })
    : api('PATCH /alert-channel/{channel_id}', { params: { channel_id: id }, body });
}

export function deleteChannel(api: Client, owner: Owner, id: string): Promise<unknown> {
  return owner
    ? api('DELETE /app/{app_id}/alert-channel/{channel_id}', { params: { ...owner, channel_id: id } })
    : api('DELETE /alert-channel/{channel_id}', { params: { channel_id: id } });
}

export function testChannel(
  api: Client,
  owner: Owner,
  id: string,
): Promise<AnswerOf<'POST /alert-channel/{channel_id}/test'>> {
  return owner
    ? api('POST /app/{app_id}/alert-channel/{channel_id}/test', { params: { ...owner, channel_id: id } })
    : api('POST /alert-channel/{channel_id}/test', { params: { channel_id: id } });
}
