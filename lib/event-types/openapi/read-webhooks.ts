import { isFields, type Json } from '@/policy/payload-filter/exact-json';
import { Bundler, OWN_DEFINITIONS, withDefinitions } from '@/policy/schemas/bundle';
import { childOf, DocumentFault, type Placed, References, writeExactly } from '@/policy/schemas/document';
import {
  MAX_DESCRIPTION_LENGTH,
  MAX_GROUP_LENGTH,
  MAX_IMPORTED_BYTES,
  MAX_IMPORTED_TYPES,
  MAX_SCHEMA_BYTES,
} from '@/policy/schemas/limits';
import { shorten } from '@/policy/shorten';

/** An event type as a document describes it. `schema` is JSON text. */
export type Webhook = {
  name: string;
  description: string;
  groupName: string | null;
  deprecated: boolean;
  schema: string | null;
};

/** `skipped` names those behind a feature flag, which could not be hidden: every application sees the whole catalog. */
export type Webhooks = { webhooks: Webhook[]; skipped: string[] };

const METHODS = ['post', 'put', 'patch', 'get', 'delete'];
const FEATURE_FLAGS = ['x-svix-feature-flag', 'x-svix-feature-flags'];
const NAME = /^(?!\.\.?$)[\w.-]{1,256}$/;

const keysOf = ({ value }: Placed): string[] => (isFields(value) ? Object.keys(value) : []);

const firstText = (...nodes: Placed[]): string | undefined =>
  nodes.map(({ value }) => (typeof value === 'string' ? value.trim() : '')).find(Boolean);

/** Reads one document's webhooks. */
class Reader {
  private readonly bundler: Bundler;
  private bytes = 0;

  constructor(private readonly references: References) {
    this.bundler = new Bundler(references, { prefix: OWN_DEFINITIONS });
  }

  read(name: string, entry: Placed): Webhook | null {
    if (!NAME.test(name)) throw new DocumentFault('spec-bad-name', entry.at);
    const item = this.references.resolve(entry);
    const operation = METHODS.map((method) => childOf(item, method)).find(({ value }) => isFields(value));
    if (!operation) throw new DocumentFault('spec-no-operation', item.at);
    const flags = FEATURE_FLAGS.flatMap((key) => childOf(operation, key).value);
    if (flags.some(Boolean)) return null;
    const body = this.references.resolve(childOf(operation, 'requestBody'));
    const said = [operation, item, body].flatMap((node) => [childOf(node, 'description'), childOf(node, 'summary')]);
    const group = firstText(childOf(operation, 'x-svix-group-name'), childOf(childOf(operation, 'tags'), 0));
    return {
      name,
      description: (firstText(...said) ?? '').slice(0, MAX_DESCRIPTION_LENGTH).replaceAll('\0', '').toWellFormed(),
      groupName: group ? shorten(group, MAX_GROUP_LENGTH) : null,
      deprecated: childOf(operation, 'deprecated').value === true,
      schema: this.schemaOf(childOf(body, 'content')),
    };
  }

  private examplesOf(media: Placed): Json[] {
    const named = childOf(media, 'examples');
    const values = keysOf(named).map((key) => childOf(this.references.resolve(childOf(named, key)), 'value'));
    return [childOf(media, 'example'), ...values].map(({ value }) => value).filter((value) => value !== null);
  }

  private schemaOf(content: Placed): string | null {
    const types = keysOf(content);
    const type =
      types.find((each) => /^application\/json\b/i.test(each)) ?? types.find((each) => /json/i.test(each)) ?? types[0];
    const media = this.references.resolve(childOf(content, type ?? ''));
    const source = this.references.resolve(childOf(media, 'schema'), (link) => Object.keys(link).length === 1);
    const examples = this.examplesOf(media);
    if (source.value === null && examples.length === 0) return null;

    const schema = source.value === null ? {} : withDefinitions(this.bundler.bundle(source));
    if (examples.length > 0) schema.examples = examples;
    const text = writeExactly(schema);
    const bytes = Buffer.byteLength(text);
    if (bytes > MAX_SCHEMA_BYTES) throw new DocumentFault('schema-too-large', source.at);
    if ((this.bytes += bytes) > MAX_IMPORTED_BYTES) throw new DocumentFault('spec-too-large');
    return text;
  }
}

/** The event types of an OpenAPI document, each named by its key, and with a schema that stands alone. */
export function readWebhooks(document: Json): Webhooks {
  const root = { value: document, at: '' };
  const sections = ['x-webhooks', 'webhooks'].map((key) => childOf(root, key));
  const entries = new Map(sections.flatMap((section) => keysOf(section).map((name) => [name, childOf(section, name)])));
  if (entries.size === 0) throw new DocumentFault('spec-no-webhooks');
  if (entries.size > MAX_IMPORTED_TYPES)
    throw new DocumentFault('spec-too-many-types', '', { most: MAX_IMPORTED_TYPES });
  const reader = new Reader(new References(root));
  const found: Webhooks = { webhooks: [], skipped: [] };
  for (const [name, entry] of entries) {
    const webhook = reader.read(name, entry);
    if (webhook) found.webhooks.push(webhook);
    else found.skipped.push(name);
  }
  return found;
}
