import { isDeepStrictEqual } from 'node:util';
import type { Endpoint, Environment } from '@/lib/base/db/generated/client';
import { checkUid } from '@/lib/base/db/uid';
import { movedTo, Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { checkNewEndpoint, type NewEndpoint } from '@/lib/endpoints/create-endpoint';
import { checkFirstScript, type ScriptState, type TransformationChanges } from '@/lib/endpoints/transformation';
import { maskCredentials } from '@/lib/engine/send/check-url';
import { checkSigningSecret } from '@/lib/engine/send/signing-secret';
import type { EndpointSecrets } from '@/lib/engine/send/endpoint-secrets';
import { importKeyOf } from '@/lib/endpoints/import-key';

export type ImportedRow = NewEndpoint & {
  sourceId?: string;
  transformation?: TransformationChanges;
  /** The names of headers whose values the source does not give. */
  withheldHeaders?: string[];
};

/** `known` is false for an endpoint that was made here by other means, which no import has met yet. */
export type EndpointPlan =
  | { state: 'new'; key: string; fields: NewEndpoint; script: ScriptState; unsetHeaders: string[] }
  | { state: 'present'; key: string; id: string; known: boolean; differs: string[]; unsetHeaders: string[] }
  | { state: 'deleted' }
  | { state: 'refused'; error: Error };

/** An application with no `id` is yet to be made. */
type Owner = { id?: string; environment: Environment };

// Scripts take turns by application.
const NO_APPLICATION_YET = 'import';

const shownUrlOf = ({ url }: ImportedRow): string => (URL.canParse(url.trim()) ? maskCredentials(url.trim()) : url);

const keyOf = (row: ImportedRow): string => importKeyOf(row.sourceId ?? shownUrlOf(row));

/** For `catch`: a refusal that is the row's own, and would come again. Any other fault ends the whole call. */
export function refused(error: unknown): { state: 'refused'; error: Error } {
  if (error instanceof Refusal && ['invalid', 'conflict'].includes(error.kind)) return { state: 'refused', error };
  throw error;
}

function isSameSecret(given: string, stored: string): boolean {
  try {
    return checkSigningSecret(given) === stored;
  } catch {
    return false;
  }
}

/** What a receiver would notice. */
function compare(ctx: Context, row: ImportedRow, endpoint: Endpoint): { differs: string[]; unsetHeaders: string[] } {
  const { url, secret, headers, transformation } = ctx.vault.open<EndpointSecrets>(endpoint.sealed);
  const values = new Map(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
  const running = (script?: TransformationChanges): string => (script?.enabled && script.code) || '';
  const same = {
    url: URL.parse(row.url.trim())?.href === url,
    secret: row.secret === undefined || isSameSecret(row.secret, secret),
    filterTypes: isDeepStrictEqual(new Set(row.filterTypes), new Set(endpoint.filterTypes)),
    channels: !row.channels || isDeepStrictEqual(new Set(row.channels), new Set(endpoint.channels)),
    headers: Object.entries(row.headers ?? {}).every(
      ([name, value]) => values.get(name.toLowerCase()) === value.trim(),
    ),
    transformation: !row.transformation || running(row.transformation) === running(transformation),
    format: !row.format || row.format === endpoint.format,
  };
  return {
    differs: Object.entries(same).flatMap(([field, isSame]) => (isSame ? [] : field)),
    unsetHeaders: (row.withheldHeaders ?? []).filter((name) => !values.has(name.toLowerCase())),
  };
}

/** What importing would do with each of an application's rows, by the checks that creating it makes. It writes nothing. */
export async function planEndpoints(ctx: Context, app: Owner, rows: (ImportedRow | Error)[]): Promise<EndpointPlan[]> {
  const { prisma } = ctx.db;
  // In this order, so that an endpoint which another import is making just now is not taken for a deleted one.
  const earlier = app.id ? await prisma.importedEndpoint.findMany({ where: { appId: app.id } }) : [];
  const stored = app.id ? await prisma.endpoint.findMany({ where: { appId: app.id, deletedAt: null } }) : [];
  const became = new Map(earlier.map((each) => [each.key, each.became]));
  const readable = rows.flatMap((row) => (row instanceof Error ? [] : row));
  const claimed = new Set(readable.map((row) => became.get(keyOf(row))));
  const wantedUids = new Set(readable.map(({ uid }) => uid));
  const takenUids = new Set(stored.map(({ uid }) => uid));
  const seen = new Set<string>();
  let count = stored.length;

  function findUnclaimed(row: ImportedRow): Endpoint | undefined {
    const free = stored.filter(({ id }) => !claimed.has(id));
    const shownUrl = shownUrlOf(row);
    return (
      free.find(({ uid }) => uid && uid === row.uid) ??
      free.find(({ uid, url }) => url === shownUrl && !(uid && wantedUids.has(uid)))
    );
  }

  async function planNew(key: string, row: ImportedRow): Promise<EndpointPlan> {
    const { sourceId, transformation = {}, withheldHeaders: unsetHeaders = [], ...given } = row;
    const fields = { ...given, paused: given.paused || unsetHeaders.length > 0 || undefined };
    checkNewEndpoint(ctx, { environment: app.environment, count }, fields);
    checkUid(row.uid);
    if (row.uid && takenUids.has(row.uid)) throw new Refusal('uid-taken', { thing: 'endpoint', uid: row.uid });
    const script = await checkFirstScript(app.id ?? NO_APPLICATION_YET, transformation).catch(
      movedTo((path) => ['transformation', ...path]),
    );
    takenUids.add(row.uid ?? null);
    count++;
    return { state: 'new', key, fields, script, unsetHeaders };
  }

  async function plan(row: ImportedRow): Promise<EndpointPlan> {
    const key = keyOf(row);
    if (seen.has(key)) throw new Refusal('import-repeated');
    if (URL.canParse(row.url.trim())) seen.add(key);
    const known = became.has(key);
    const endpoint = known ? stored.find(({ id }) => id === became.get(key)) : findUnclaimed(row);
    if (!endpoint) return known ? { state: 'deleted' } : planNew(key, row);
    claimed.add(endpoint.id);
    return { state: 'present', key, id: endpoint.id, known, ...compare(ctx, row, endpoint) };
  }

  const plans: EndpointPlan[] = [];
  for (const row of rows)
    plans.push(row instanceof Error ? { state: 'refused', error: row } : await plan(row).catch(refused));
  return plans;
}
