const BRAND = Symbol.for('teslim.RawJson');

/** JSON text that must keep its bytes: parsing it would round large numbers and reorder keys. */
export class RawJson {
  // Without a private member, any object with a `text` would compile as one.
  declare private readonly raw: never;

  constructor(readonly text: string) {}

  /** @internal */
  get [BRAND](): true {
    return true;
  }

  /**
   * A program may hold two copies of the package, by `import` and by `require`, or in two bundles.
   * @internal
   */
  static [Symbol.hasInstance](value: unknown): value is RawJson {
    return typeof value === 'object' && value !== null && BRAND in value;
  }
}

/** JSON text that is sent byte for byte. It throws unless that is one JSON value. */
export class CheckedJson extends RawJson {
  constructor(text: string) {
    // It is spliced into a request, where `1,"appId":"other"` would send the message to another application.
    if (!isJson(text)) throw new TypeError('RawJson takes the text of one JSON value.');
    super(text);
  }
}

function isJson(text: unknown): boolean {
  if (typeof text !== 'string') return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

// Far past a payload's limit, and well short of the stack's.
const MAX_DEPTH = 1000;

const { isRawJSON } = JSON as { isRawJSON?: (value: unknown) => boolean };

function isScalar(value: object): boolean {
  return value instanceof String || value instanceof Number || value instanceof Boolean || isRawJSON?.(value) === true;
}

/** Undefined for what JSON leaves out. */
function write(given: unknown, key: string, depth: number): string | undefined {
  const own = given as { toJSON?: (key: string) => unknown } | null;
  const value = typeof own === 'object' && typeof own?.toJSON === 'function' ? own.toJSON(key) : given;
  if (typeof value === 'bigint') return String(value);
  if (typeof value !== 'object' || value === null || isScalar(value)) return JSON.stringify(value);
  if (value instanceof RawJson) return value.text;
  if (depth > MAX_DEPTH) throw new TypeError(`This value holds itself, or is nested over ${MAX_DEPTH} deep.`);
  if (Array.isArray(value))
    return `[${Array.from(value, (element, index) => write(element, String(index), depth + 1) ?? 'null').join(',')}]`;
  let members = '';
  for (const [name, member] of Object.entries(value)) {
    const text = write(member, name, depth + 1);
    if (text !== undefined) members += `,${JSON.stringify(name)}:${text}`;
  }
  return `{${members.slice(1)}}`;
}

/** `JSON.stringify`, with each `RawJson` spliced in as it is, and each `bigint` as its digits. */
export function stringifyJson(value: unknown): string {
  return write(value, '', 0) ?? 'null';
}
