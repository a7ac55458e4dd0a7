import { type Answer, type ReceivedRequest, type Receiver, startReceiver } from '@/testing/receiver';

export const SVIX_TOKEN = 'testsk_theTokenOfTheLoopbackSvix';

type Fields = Record<string, unknown>;
type Endpoint = Fields & { id: string; key: string; headers?: Record<string, string>; transformation?: Fields };
export type SvixApplication = Fields & { id: string; endpoints: Endpoint[] };

/** Each list is in the order of its ids or names. A type's `schemas` is JSON text. */
export type SvixAccount = {
  applications: SvixApplication[];
  eventTypes?: (Fields & { name: string; schemas?: string })[];
};

/** As Svix spells one: 27 characters that sort by age. */
export const svixId = (prefix: string, number: number): string => `${prefix}_2nGkQ${String(number).padStart(22, '0')}`;

const SENSITIVE = /^(x-auth-token|x-api-key|www-authenticate|authorization|proxy-authenticate|proxy-authorization)$/i;
const TIMES = { createdAt: '2025-03-01T09:00:00.123456Z', updatedAt: '2025-03-01T09:00:00.123456Z' };
const UNSET = { uid: null, metadata: {}, rateLimit: null, throttleRate: null, ...TIMES };

type Reply = Exclude<Answer, (request: never) => unknown>;

const json = (status: number, body: unknown): Reply => ({
  status,
  headers: { 'content-type': 'application/json' },
  body,
});

const NOT_FOUND = json(404, { code: 'not_found', detail: 'Entity not found' });

/** An iterator is the id of a page's last item, also on the last page. */
function page<Item>(
  all: Item[],
  idOf: (item: Item) => string,
  show: (item: Item) => string,
  query: URLSearchParams,
): Reply {
  const [limit, after, ascending] = [
    Number(query.get('limit') ?? 50),
    query.get('iterator'),
    query.get('order') === 'ascending',
  ];
  if (limit > 250)
    return json(422, {
      detail: [{ loc: ['query', 'limit'], msg: 'Given limit must not exceed 250', type: 'value_error' }],
    });
  const left = (ascending ? all : all.toReversed()).filter(
    (item) => !after || (ascending ? idOf(item) > after : idOf(item) < after),
  );
  const data = left.slice(0, limit);
  const ids = data.map(idOf);
  const rest = JSON.stringify({
    iterator: ids.at(-1) ?? null,
    prevIterator: ids[0] && `-${ids[0]}`,
    done: left.length <= limit,
  });
  return json(200, `{"data":[${data.map(show).join(',')}],${rest.slice(1)}`);
}

function showEndpoint({ key, headers, transformation, eventTypes = null, ...fields }: Endpoint): string {
  const defaults = { ...UNSET, description: '', version: 1, disabled: false, channels: null };
  return JSON.stringify({ ...defaults, eventTypes, filterTypes: eventTypes, ...fields });
}

function listTypes({ eventTypes = [] }: SvixAccount, query: URLSearchParams): Reply {
  const defaults = { description: '', archived: false, deprecated: false, featureFlag: null, ...TIMES };
  return page(
    eventTypes.filter(({ archived }) => !archived || query.get('include_archived') === 'true'),
    ({ name }) => name,
    ({ schemas = 'null', ...type }) =>
      `{"schemas":${query.get('with_content') === 'true' ? schemas : 'null'},${JSON.stringify({ ...defaults, ...type }).slice(1)}`,
    query,
  );
}

/** The routes of Svix's API that an import reads. Without `transformations` it has no such route, as the open-source server. */
export function answerAsSvix(
  account: SvixAccount,
  { transformations = true } = {},
): (request: ReceivedRequest) => Reply {
  const byId = new Map(account.applications.map((app) => [app.id, app]));
  const idOf = ({ id }: { id: string }): string => id;
  return ({ method, path, headers: { authorization } }) => {
    const { pathname, searchParams: query } = new URL(path, 'http://127.0.0.1');
    const [, list, appId, endpointId, part] =
      /^\/api\/v1\/(app|event-type)(?:\/(\w+)\/endpoint(?:\/(\w+)\/(secret|headers|transformation))?)?$/.exec(
        pathname,
      ) ?? [];
    if (method !== 'GET' || !list || (part === 'transformation' && !transformations)) return 404;
    if (authorization !== `Bearer ${SVIX_TOKEN}`)
      return json(401, { code: 'authentication_failed', detail: 'Invalid token' });
    if (list === 'event-type') return listTypes(account, query);
    if (!appId)
      return page(account.applications, idOf, ({ endpoints, ...app }) => JSON.stringify({ ...UNSET, ...app }), query);
    const endpoints = byId.get(appId)?.endpoints;
    if (endpoints && !endpointId) return page(endpoints, idOf, showEndpoint, query);
    const endpoint = endpoints?.find(({ id }) => id === endpointId);
    if (!endpoint) return NOT_FOUND;
    if (part === 'secret') return json(200, { key: endpoint.key });
    if (part === 'transformation') return json(200, endpoint.transformation ?? { code: null, enabled: false });
    const all = Object.entries(endpoint.headers ?? {});
    return json(200, {
      headers: Object.fromEntries(all.filter(([name]) => !SENSITIVE.test(name))),
      sensitive: all.flatMap(([name]) => (SENSITIVE.test(name) ? name : [])),
    });
  };
}

export function startSvix(...given: Parameters<typeof answerAsSvix>): Promise<Receiver> {
  return startReceiver({ answers: answerAsSvix(...given) });
}
