import { type Fields, isFields, type Json } from '@/policy/payload-filter/exact-json';
import { appliesInPlace, checkKeywords, mapSubschemas, respell, withNull } from './dialects';
import { childOf, DocumentFault, type Placed, type References } from './document';

/** A schema that a reference leads to. `inPlace` are its references that stay at the same value, each with its place. */
export type Definition = { name: string; schema: Json; uses: Set<Definition>; inPlace: Map<Definition, string> };

type Options = {
  /** What stands before a definition's name in a reference to it. */
  prefix: string;
  /** The name of the whole document, should it refer to itself. */
  rootName?: string;
  /** A last change to each schema. */
  edit?: (schema: Fields) => Fields;
};

const REFERENCES = ['$ref', '$dynamicRef', '$recursiveRef'];

// These say where things stood in the document. A discriminator only hints at what `oneOf` decides.
const PLACES = [
  ...['$schema', '$id', '$anchor', '$dynamicAnchor', '$recursiveAnchor', '$dynamicRef', '$recursiveRef'],
  ...['$defs', 'definitions', 'discriminator'],
];

/**
 * Checks schemas of one document, and makes each stand alone as JSON Schema 2020-12. Nothing is inlined: what a
 * reference leads to becomes a definition, once, so a schema may refer to itself.
 */
export class Bundler {
  /** By their places in the document. */
  private readonly definitions = new Map<string, Definition>();
  private readonly names = new Map<string, number>();
  private readonly unconverted: [Definition, Placed][] = [];
  private readonly loopless = new Set<Definition>();

  constructor(
    private readonly references: References,
    private readonly options: Options,
  ) {}

  /** The schema, and every definition that it needs. */
  bundle(source: Placed): { schema: Json; definitions: Definition[] } {
    const root: Definition = { name: '', schema: true, uses: new Set(), inPlace: new Map() };
    const converted: Definition[] = [];
    this.unconverted.push([root, source]);
    for (let next; (next = this.unconverted.pop());) {
      next[0].schema = this.convert(next[1], next[0], true);
      converted.push(next[0]);
    }
    for (const definition of converted) this.refuseLoop(definition, new Set());
    const needed = new Set(root.uses);
    for (const { uses } of needed) for (const used of uses) needed.add(used);
    return { schema: root.schema, definitions: [...needed] };
  }

  private define(target: Placed): Definition {
    const known = this.definitions.get(target.at);
    if (known) return known;
    const last = target.at.split('/').at(-1)?.slice(0, 100);
    const wanted = last?.replace(/[^\w.-]/g, '_') || (this.options.rootName ?? 'root');
    let name = wanted;
    while (this.names.has(name)) {
      const number = (this.names.get(wanted) ?? 1) + 1;
      this.names.set(wanted, number);
      name = `${wanted}-${number}`;
    }
    this.names.set(name, 1);
    const definition: Definition = { name, schema: true, uses: new Set(), inPlace: new Map() };
    this.definitions.set(target.at, definition);
    this.unconverted.push([definition, target]);
    return definition;
  }

  private convert({ value, at }: Placed, owner: Definition, inPlace: boolean): Json {
    if (typeof value === 'boolean') return value;
    if (!isFields(value)) throw new DocumentFault('schema-invalid', at, { why: 'must be object,boolean' });
    const source = { value, at };
    checkKeywords(source);
    const schema = mapSubschemas(source, (sub, keyword) =>
      // A definition is checked even if nothing uses it.
      PLACES.includes(keyword) ? this.define(sub).name : this.convert(sub, owner, inPlace && appliesInPlace(keyword)),
    );
    const keyword = REFERENCES.find((each) => each in value);
    if (keyword) {
      const target = this.define(this.references.targetOf(source, keyword));
      owner.uses.add(target);
      if (inPlace) owner.inPlace.set(target, childOf(source, keyword).at);
      schema.$ref = this.options.prefix + target.name;
    }
    const kept = Object.entries(schema).filter(([name]) => !PLACES.includes(name));
    const result = withNull(respell(Object.fromEntries(kept)));
    return this.options.edit?.(result) ?? result;
  }

  private refuseLoop(definition: Definition, within: Set<Definition>): void {
    if (this.loopless.has(definition)) return;
    within.add(definition);
    for (const [target, at] of definition.inPlace) {
      if (within.has(target)) throw new DocumentFault('ref-loop', at);
      this.refuseLoop(target, within);
    }
    within.delete(definition);
    this.loopless.add(definition);
  }
}

export const OWN_DEFINITIONS = '#/$defs/';

/** A bundle as one object, which holds its definitions under `$defs`. */
export function withDefinitions({ schema, definitions }: ReturnType<Bundler['bundle']>): Fields {
  const root = isFields(schema) ? schema : schema ? {} : { not: {} };
  const $defs = Object.fromEntries(definitions.map((definition) => [definition.name, definition.schema]));
  return { ...root, ...(definitions.length > 0 && { $defs }) };
}
