import type { Database } from '@/lib/base/db/database';
import { byIndex } from '@/lib/base/db/planning';
import { filteredBy } from '@/policy/filter';
import { matchPayloads } from './match-payloads';

const READ_CHANNELS = 'select id, channels from teslim.message where app_id = $1 and id = any($2::text[])';

type Asked = { endpointId: string; messageId: string; eventType: string };

/** Those of `asked` whose endpoint's filter, as it is now, turns their stored message away. No kind of recovery sends them. */
export async function unwantedAmong<T extends Asked>(db: Database, appId: string, asked: T[]): Promise<Set<T>> {
  const unwanted = new Set<T>();
  if (asked.length === 0) return unwanted;
  const endpoints = await db.prisma.endpoint.findMany({
    where: { appId, id: { in: [...new Set(asked.map(({ endpointId }) => endpointId))] } },
    select: { id: true, filterTypes: true, channels: true, payloadFilter: true },
  });
  const messages = endpoints.some(({ channels }) => channels.length > 0)
    ? await byIndex(db)<{ id: string; channels: string[] }>(READ_CHANNELS, [
        appId,
        asked.map(({ messageId }) => messageId),
      ])
    : [];
  const filters = new Map(endpoints.map((endpoint) => [endpoint.id, endpoint]));
  const channels = new Map(messages.map((message) => [message.id, message.channels]));
  const toRead = asked.flatMap((one) => {
    const { endpointId, eventType, messageId } = one;
    const wants = filters.get(endpointId);
    if (wants && filteredBy(wants, { eventType, channels: channels.get(messageId) ?? [] })) unwanted.add(one);
    else if (wants?.payloadFilter) return { one, messageId, payloadFilter: wants.payloadFilter };
    return [];
  });
  const matching = await matchPayloads(db, appId, toRead);
  for (const each of toRead) if (!matching.has(each)) unwanted.add(each.one);
  return unwanted;
}
