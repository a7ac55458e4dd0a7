import pMap from 'p-map';
import { z } from 'zod';
import { APPLICATION_ID } from '@/api/schemas/import';
import { RawJson } from '@/client/raw-json';
import { ID_FORM } from '@/lib/base/db/uid';
import { CommandError } from '@/lib/base/errors';
import { PUBLIC_PREFIX } from '@/lib/engine/send/signing-secret';
import { BODY_FORMATS } from '@/policy/schema';
import type { Source, SourceApplication, SourceEndpoint } from './source';
import type { SvixApi } from './svix-api';

const REQUESTS_AT_ONCE = 8;

// Only the shapes. Whether Teslim accepts the values is for its server to say.
const pairs = z.record(z.string(), z.string());
const names = z.array(z.string()).nullish();
const shared = z.object({
  id: z.string(),
  uid: z.string().nullish(),
  metadata: pairs.nullish(),
  throttleRate: z.number().nullish(),
  rateLimit: z.number().nullish(),
});
const application = shared.extend({ name: z.string() });
const endpoint = shared.extend({
  url: z.string(),
  description: z.string().optional(),
  disabled: z.boolean().optional(),
  eventTypes: names,
  filterTypes: names,
  channels: names,
  // Svix has none. Another Teslim does.
  format: z.enum(BODY_FORMATS).default('svix'),
});
const eventType = z.object({
  name: z.string(),
  description: z.string(),
  schemas: z.instanceof(RawJson).optional(),
  groupName: z.string().nullish(),
  archived: z.boolean().optional(),
  deprecated: z.boolean().optional(),
  featureFlag: z.string().nullish(),
  featureFlags: names,
});
const secretOut = z.object({ key: z.string() });
const headersOut = z.object({ headers: pairs, sensitive: z.array(z.string()) });
const transformationOut = z.object({
  code: z.string().nullish(),
  enabled: z.boolean().optional(),
  variables: pairs.nullish(),
});

type Listed<Schema> = z.output<Schema>;

function sharedFields({ metadata, throttleRate, rateLimit }: Listed<typeof shared>): {
  metadata?: Record<string, string>;
  throttleRate?: number | null;
} {
  return { metadata: metadata ?? undefined, throttleRate: throttleRate ?? rateLimit };
}

const endpointsPath = ({ id }: { id: string }): string => `/app/${encodeURIComponent(id)}/endpoint`;

async function readEndpoint(
  api: SvixApi,
  app: Listed<typeof application>,
  listed: Listed<typeof endpoint>,
): Promise<SourceEndpoint | null> {
  const { id, uid, url, description, disabled, format } = listed;
  const path = `${endpointsPath(app)}/${encodeURIComponent(id)}`;
  // The open-source server has no such route. It goes first, so that a 404 for a deleted endpoint is not taken for that.
  const script = await api.get(`${path}/transformation`, transformationOut);
  const secret = await api.get(`${path}/secret`, secretOut);
  const custom = await api.get(`${path}/headers`, headersOut);
  if (!secret || !custom) return null;
  const keyWithheld = secret.key.startsWith(PUBLIC_PREFIX);
  return {
    where: `Endpoint ${uid ?? id} of ${app.uid ?? app.id}`,
    keyWithheld,
    fields: {
      ...{ sourceId: id, url, description, disabled, format, ...sharedFields(listed) },
      uid: uid ?? (ID_FORM.test(id) ? undefined : id),
      filterTypes: listed.eventTypes ?? listed.filterTypes,
      channels: listed.channels ?? [],
      headers: custom.headers,
      withheldHeaders: custom.sensitive.toSorted(),
      transformation: { ...script, enabled: Boolean(script?.enabled && script.code?.trim()) },
      ...(keyWithheld ? { signing: 'ed25519', paused: true } : { secret: secret.key }),
    },
  };
}

function applicationOf(app: Listed<typeof application>): SourceApplication {
  const { id, uid, name } = app;
  const named = APPLICATION_ID.test(id) ? { id, uid: uid ?? undefined } : { uid: uid ?? id };
  return { where: `Application ${uid ?? id}`, fields: { ...named, name, ...sharedFields(app) }, endpoints: [] };
}

export async function readSvix(api: SvixApi, show: (text: string) => void): Promise<Source> {
  const source: Source = { eventTypes: [], applications: [], problems: [], notes: [] };
  const types = await api.list('/event-type', eventType, { include_archived: true, with_content: true });
  const apps = types && (await api.list('/app', application));
  if (!types || !apps) throw new CommandError('not-found', "--from answers 404. It must be the address of Svix's API.");

  for (const { featureFlag, featureFlags, groupName, ...type } of types) {
    const text = 'Left out of the catalog, which every application sees, since a feature flag hides it in Svix.';
    if (featureFlag || featureFlags?.length) source.notes.push({ where: `Event type ${type.name}`, text });
    else source.eventTypes.push({ ...type, groupName: groupName ?? undefined });
  }

  const atOnce = { concurrency: REQUESTS_AT_ONCE };
  const listed = await pMap(
    apps,
    async (app, done) => {
      show(`Listing the endpoints of application ${done + 1} of ${apps.length}`);
      const owner = applicationOf(app);
      source.applications.push(owner);
      const endpoints = await api.list(endpointsPath(app), endpoint);
      if (!endpoints) source.problems.push({ where: owner.where, text: 'Svix answers 404 for its endpoints.' });
      return (endpoints ?? []).map((each) => ({ app, owner, each }));
    },
    atOnce,
  );
  const all = listed.flat();
  const read = await pMap(
    all,
    ({ app, each }, done) => {
      show(`Reading endpoint ${done + 1} of ${all.length}`);
      return readEndpoint(api, app, each);
    },
    atOnce,
  );
  all.forEach(({ owner, each }, place) => {
    const text = `Svix answers 404 for the secret or the headers of ${each.id}. If it was just deleted, run this again.`;
    if (read[place]) owner.endpoints.push(read[place]);
    else source.problems.push({ where: owner.where, text });
  });
  return source;
}
