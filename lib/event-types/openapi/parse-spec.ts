import { LineCounter, parseDocument, visit } from 'yaml';
import { Decimal, type Fields, type Json, readExactly, readTokens } from '@/policy/payload-filter/exact-json';
import { DocumentFault } from '@/policy/schemas/document';
import { MAX_SPEC_BYTES, MAX_SPEC_DEPTH } from '@/policy/schemas/limits';
import { shorten } from '@/policy/shorten';

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;

function parseYaml(text: string): unknown {
  const lineCounter = new LineCounter();
  const options = { lineCounter, schema: 'core', merge: true, resolveKnownTags: false, prettyErrors: false };
  const document = parseDocument(text, { ...options, logLevel: 'error' });
  function refuse(why: string, offset = 0): never {
    const { line, col: column } = lineCounter.linePos(offset);
    throw new DocumentFault('spec-unreadable', '', { why: shorten(why, 200), line, column });
  }
  for (const { message, pos } of document.errors) refuse(message, pos[0]);
  const anchors = new Set<string | undefined>();
  visit(document, {
    Alias(_, { source, range }) {
      if (!anchors.has(source)) refuse(`no anchor is named ${source}`, range?.[0]);
    },
    Collection: (_, { anchor }) => void anchors.add(anchor),
    Scalar(key, node) {
      anchors.add(node.anchor);
      if (key !== 'key' && typeof node.value === 'number' && JSON_NUMBER.test(node.source ?? ''))
        node.value = readExactly(node.source ?? '');
    },
  });
  try {
    // An alias only shares its anchor's value. The library's bound counts uses, and would refuse an ordinary large document.
    return document.toJS({ maxAliasCount: -1 });
  } catch (error) {
    if (error instanceof RangeError) throw error;
    return refuse((error as Error).message);
  }
}

/** A copy in which nothing is shared. Aliases may make it no larger than a document could be without them. */
function writeOut(document: unknown): Json {
  let length = 0;
  function copy(value: unknown, depth: number): Json {
    length += 2 + (typeof value === 'string' ? value.length : value instanceof Decimal ? value.literal.length : 0);
    if (length > MAX_SPEC_BYTES || depth > MAX_SPEC_DEPTH) throw new DocumentFault('spec-too-large');
    if (typeof value === 'number' && !Number.isFinite(value)) return null;
    if (typeof value !== 'object' || value === null || value instanceof Decimal) return value as Json;
    if (Array.isArray(value)) return value.map((item) => copy(item, depth + 1));
    const fields = Object.create(null) as Fields;
    for (const [name, member] of Object.entries(value)) {
      length += name.length;
      fields[name] = copy(member, depth + 1);
    }
    return fields;
  }
  return copy(document, 0);
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** JSON or YAML, with no number rounded. JSON is YAML too, but takes twenty times as long to read as that. */
export function parseSpec(given: string): Json {
  const text = given.replace(/^\uFEFF/, '');
  return writeOut(isJson(text) ? readTokens(text) : parseYaml(text));
}
