// A publisher's program, which `npm run check-package` compiles and runs against the installed teslim-client.
import { ApiError, type EndpointOut, publishIn, RawJson, Teslim, type Transaction } from 'teslim-client';

interface Events {
  'order.created': { id: number };
  'order.cancelled': { id: number; why: string };
}

export async function main(url: string, key: string): Promise<string> {
  const teslim = new Teslim<Events>({ url, key });
  const { id: appId } = await teslim.call('POST /app', { body: { name: 'Lale' } });
  await teslim.publish({ appId, eventType: 'order.created', payload: { id: 42 } });
  const raw = { eventType: 'order.created', payload: new RawJson('{"id":43}') } as const;
  const [, refused] = await teslim.publishBatch(
    [
      { appId, ...raw },
      { appId: 'nobody', ...raw },
    ],
    { partial: true },
  );
  const { data } = await teslim.call('GET /app/{app_id}/msg', { params: { app_id: appId }, query: { limit: 5 } });
  const error = await teslim.publish({ appId: 'nobody', ...raw }).catch((thrown: unknown) => thrown);
  if (!(error instanceof ApiError) || error.status !== 404) throw new Error('An unknown application was not refused.');
  return `${data.length} ${refused && 'error' in refused && refused.error.reason}`;
}

export async function onlyCompiled(teslim: Teslim<Events>, tx: Transaction, appId: string): Promise<unknown[]> {
  const order = { appId, eventType: 'order.created', payload: { id: 1 } } as const;
  const endpoint: EndpointOut = await teslim.putEndpoint(appId, 'pos', { url: 'https://pos.example/hook' });
  const id: string = await publishIn(tx, { appId, eventType: 'any.type', payload: [] });
  // @ts-expect-error: it may be null
  const unsure: string = await teslim.publishIn(tx, { ...order, ifExists: true });
  return [
    endpoint,
    id,
    unsure,
    // @ts-expect-error: another event's payload
    teslim.publish({ ...order, eventType: 'order.cancelled' }),
    // @ts-expect-error: no such event type
    teslim.publishBatch([{ ...order, eventType: 'order.lost' }]),
    // @ts-expect-error: the wrong payload
    teslim.publishIn(tx, { ...order, payload: { id: 'one' } }),
    // @ts-expect-error: the wrong payload
    publishIn<Events>(tx, { ...order, payload: {} }),
    // @ts-expect-error: it only looks like a RawJson
    teslim.publish({ ...order, payload: { text: 'hello' } }),
    // @ts-expect-error: SQL takes no retention
    publishIn(tx, { ...order, payloadRetentionHours: 1 }),
    // @ts-expect-error: no such route
    teslim.call('GET /apps'),
    // @ts-expect-error: its parameter is missing
    teslim.call('GET /app/{app_id}'),
    // @ts-expect-error: no such query parameter
    teslim.call('GET /app', { query: { size: 5 } }),
    // @ts-expect-error: no such field in the answer
    (await teslim.call('GET /app')).data[0]?.title,
    // @ts-expect-error: no such environment
    teslim.putApplication(appId, { name: 'Lale', environment: 'staging' }),
  ];
}
