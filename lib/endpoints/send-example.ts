import type { Endpoint, Message } from '@/lib/base/db/generated/client';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { examplesOf } from '@/lib/event-types/example';
import { testEndpoint } from './test-endpoint';

/** Svix's form of Test, which answers with the message where Test answers with the result. */
export async function sendExample(ctx: Context, endpoint: Endpoint, eventType: string, index = 0): Promise<Message> {
  const { length } = await examplesOf(ctx.db.prisma, eventType);
  if (index > 0 && index >= length)
    throw new Refusal('no-example', { type: eventType, count: length }).at('exampleIndex');
  const { messageId: id } = await testEndpoint(ctx, endpoint, eventType, { exampleIndex: index });
  return ctx.db.prisma.message.findUniqueOrThrow({ where: { appId_id: { appId: endpoint.appId, id } } });
}
