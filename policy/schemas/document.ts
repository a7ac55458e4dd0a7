import { append, get, pointerSegments } from '@hyperjump/json-pointer';
import { Decimal, type Fields, isFields, type Json } from '@/policy/payload-filter/exact-json';
import { shorten } from '@/policy/shorten';
import type { Params, Reason } from '@/text/refusals';

/** A value in a document, with its JSON Pointer. */
export type Placed<Value = Json> = { value: Value; at: string };

export const childOf = ({ value, at }: Placed, key: string | number): Placed => ({
  value: (value as Fields | null)?.[key] ?? null,
  at: append(String(key), at),
});

/** What is wrong with a schema or a document, and where. */
export class DocumentFault extends Error {
  readonly params: Params;
  readonly path: string[];

  constructor(
    readonly reason: Reason,
    at = '',
    params: Params = {},
  ) {
    super(reason);
    this.params = { ...params, place: shorten(`#${at}`, 500) };
    this.path = [...pointerSegments(at)];
  }
}

/** `JSON.stringify`, with every number's own digits. */
export function writeExactly(value: Json): string {
  if (value instanceof Decimal) return value.literal;
  if (Array.isArray(value)) return `[${value.map(writeExactly).join(',')}]`;
  if (!isFields(value)) return JSON.stringify(value);
  const members = Object.entries(value).map(([name, member]) => `${JSON.stringify(name)}:${writeExactly(member)}`);
  return `{${members.join(',')}}`;
}

// Stands for the document's own address, against which a relative `$id` or `$ref` is read.
const SELF = 'document://self/document';

const withoutFragment = ({ href }: URL): string => href.replace(/#.*/s, '');

/** Follows references inside one document: by JSON Pointer, `$id` or anchor. */
export class References {
  private readonly named = new Map<string, Placed>();
  private readonly bases = new Map<Fields, string>();

  constructor(readonly root: Placed) {
    this.named.set(SELF, root);
    this.index(root, SELF);
  }

  private index(node: Placed, base: string): void {
    const { value } = node;
    if (isFields(value)) {
      const id = typeof value.$id === 'string' ? URL.parse(value.$id, base) : null;
      if (id) base = withoutFragment(id);
      if (base !== SELF) this.bases.set(value, base);
      const anchors = [value.$anchor, value.$dynamicAnchor].filter((anchor) => typeof anchor === 'string');
      const names = [...(id ? [base + id.hash] : []), ...anchors.map((anchor) => `${base}#${anchor}`)];
      for (const name of names) if (!this.named.has(name)) this.named.set(name, node);
    } else if (!Array.isArray(value)) return;
    for (const [key, member] of Object.entries(value))
      if (typeof member === 'object') this.index(childOf(node, key), base);
  }

  private find(resource: string, fragment: string): Placed | undefined {
    if (!/^(\/|$)/.test(fragment)) return this.named.get(`${resource}#${fragment}`);
    const from = this.named.get(resource);
    try {
      const pointer = decodeURIComponent(fragment);
      const value = from && (get(pointer, from.value as never) as Json | undefined);
      return from && value !== undefined ? { value, at: from.at + pointer } : undefined;
    } catch {
      // The pointer is malformed, or goes on past a value that has no parts.
      return undefined;
    }
  }

  /** What the reference under `keyword` of `holder` leads to. */
  targetOf(holder: Placed<Fields>, keyword = '$ref'): Placed {
    const { value, at } = childOf(holder, keyword);
    const ref = String(typeof value === 'string' ? value : writeExactly(value));
    const url = URL.parse(ref, this.bases.get(holder.value) ?? SELF);
    const [resource, fragment] = url ? [withoutFragment(url), url.hash.slice(1)] : ['', ''];
    // In OpenAPI, `#/components/…` is meant of the document, even under an `$id`.
    const target = this.find(resource, fragment) ?? (ref.startsWith('#') ? this.find(SELF, fragment) : undefined);
    if (target) return target;
    throw new DocumentFault(this.named.has(resource) ? 'ref-unresolved' : 'ref-outside', at, {
      ref: shorten(ref, 200),
    });
  }

  /** The end of a chain of references, for as long as each link is one to `follow`. */
  resolve(node: Placed, follow = (_link: Fields) => true): Placed {
    for (const seen = new Set<Json>(); isFields(node.value) && '$ref' in node.value && follow(node.value);) {
      if (seen.has(node.value)) throw new DocumentFault('ref-loop', childOf(node, '$ref').at);
      seen.add(node.value);
      node = this.targetOf({ value: node.value, at: node.at });
    }
    return node;
  }
}
