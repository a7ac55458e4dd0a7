import { printParseErrorCode, visit } from 'jsonc-parser';
import { RawJson } from '@/client/raw-json';
import { Refusal } from '@/lib/base/errors';
import { Slices } from '@/lib/base/thread';
import { MAX_PAYLOAD_BYTES, MAX_PAYLOAD_DEPTH } from './limits';

type Path = Refusal['path'];

/**
 * Where a document holds payloads, such as `['messages', '*', 'payload']`. `*` is any element of an array, and a list is any of its names.
 * A place that ends in `*` holds rows instead, whose text is not judged until `rowParser` reads it.
 */
export type PayloadPlace = readonly (string | readonly string[])[];

// Counted by commas and colons, of which a full batch has some 35,000.
// Without a bound, 16 MiB of `[],` costs hundreds of megabytes to parse and to refuse.
const MAX_VALUES_OUTSIDE_PAYLOADS = 50_000;

// jsonc-parser builds a string escape by escape, so finding the mistake in 16 MiB of them takes some 250 MB.
const MAX_LENGTH_TO_LOCATE = MAX_PAYLOAD_BYTES;

const [QUOTE, COMMA, COLON, BACKSLASH, OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('",:\\[]{}');

/** The offset of the quote that closes the string which opens at `start`. */
function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text.charCodeAt(before) === BACKSLASH) before--;
    if ((at - before) % 2 === 1) return at;
  }
  return text.length;
}

function tooDeep(path: Path): Refusal {
  return new Refusal('too-deep', { most: MAX_PAYLOAD_DEPTH }).at(...path);
}

/** The offset of the comma or bracket after the value at `start`. It judges depth before anything is parsed. */
function endOfValue(text: string, start: number, path: Path, mostDepth = MAX_PAYLOAD_DEPTH): number {
  let depth = 0;
  for (let at = start; at < text.length; at++) {
    const char = text.charCodeAt(at);
    if (char === QUOTE) at = endOfString(text, at);
    else if (char === OPEN_ARRAY || char === OPEN_OBJECT) {
      if (++depth > mostDepth) throw tooDeep(path);
    } else if (char === CLOSE_ARRAY || char === CLOSE_OBJECT ? depth-- === 0 : char === COMMA && depth === 0) return at;
  }
  return text.length;
}

function checkSize(payload: string, path: Path): void {
  const bytes = Buffer.byteLength(payload);
  if (bytes > MAX_PAYLOAD_BYTES) throw new Refusal('payload-too-large', { bytes, most: MAX_PAYLOAD_BYTES }).at(...path);
}

/** Says where the first mistake is without quoting it, as `JSON.parse` would: it may be part of a secret. */
function withSyntaxRefused<T>(text: string, path: Path, parse: () => T, mayLocate = true): T {
  try {
    return parse();
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    const onError = (code: number, _offset: number, _length: number, line: number, column: number): never => {
      const mistake = printParseErrorCode(code).replace(/\B[A-Z]/g, ' $&');
      throw new Refusal('bad-json-at', { mistake: mistake.toLowerCase(), line: line + 1, column: column + 1 }).at(
        ...path,
      );
    };
    if (mayLocate && text.length <= MAX_LENGTH_TO_LOCATE) visit(text, { onError }, { disallowComments: true });
    throw new Refusal('bad-json').at(...path);
  }
}

/** Refuses a payload's text unless it is JSON within the limits. */
export function checkPayload(payload: string, path: Path): void {
  checkSize(payload, path);
  endOfValue(payload, 0, path);
  withSyntaxRefused(payload, path, () => void JSON.parse(payload));
}

function isAt(path: Path, place: PayloadPlace): boolean {
  if (path.length !== place.length) return false;
  return place.every((step, i) => {
    const name = typeof path[i] === 'string' ? path[i] : '*';
    return typeof step === 'string' ? step === name : step.includes(name);
  });
}

/** How many values have been met outside payloads. What is kept as text and is no payload may be of `anySize`. */
type Count = { values: number; anySize?: boolean };

/** Work that may be put down after each payload. */
type Steps<Result> = Generator<void, Result>;

/** Parses the document with each payload's text taken out and its number left in its place, and then puts them back. */
function* parseFrame(text: string, place: PayloadPlace, count: Count): Steps<unknown> {
  const payloads: string[] = [];
  const path: Path = [];
  const holdsRows = place.at(-1) === '*';
  let [frame, copiedTo, stringStart, stringEnd] = ['', 0, 0, 0];

  /** Takes out the value that follows `at`, and gives the offset of its last character. */
  function cutAfter(at: number): number {
    const end = endOfValue(text, at + 1, path, holdsRows ? Infinity : MAX_PAYLOAD_DEPTH);
    const spaced = text.slice(at + 1, end);
    const payload = spaced.trim();
    if (!holdsRows) {
      if (!count.anySize) checkSize(payload, path);
      // In a document too long to search for a mistake, it is placed within its payload.
      if (text.length > MAX_LENGTH_TO_LOCATE) withSyntaxRefused(spaced, path, () => void JSON.parse(spaced));
      else JSON.parse(spaced);
    } else if (payload === '') return at;
    frame += `${text.slice(copiedTo, at + 1)}${payloads.push(payload) - 1}`;
    copiedTo = end;
    return end - 1;
  }

  for (let at = 0; at < text.length; at++) {
    const char = text.charCodeAt(at);
    if ((char === COMMA || char === COLON) && ++count.values > MAX_VALUES_OUTSIDE_PAYLOADS)
      throw new Refusal('too-many-values', { most: MAX_VALUES_OUTSIDE_PAYLOADS }).at(...path.slice(0, 1));
    if (char === QUOTE) {
      stringStart = at;
      stringEnd = at = endOfString(text, at);
    } else if (char === OPEN_ARRAY || char === OPEN_OBJECT) {
      if (path.push(char === OPEN_ARRAY ? 0 : '') > MAX_PAYLOAD_DEPTH) throw tooDeep(path.slice(0, 1));
      if (holdsRows && isAt(path, place)) at = cutAfter(at);
    } else if (char === CLOSE_ARRAY || char === CLOSE_OBJECT) path.pop();
    else if (char === COMMA) {
      const step = path.at(-1);
      if (typeof step === 'number') path[path.length - 1] = step + 1;
      if (holdsRows && isAt(path, place)) at = cutAfter(at);
    } else if (char === COLON) {
      if (path.length === 0) throw new SyntaxError();
      path[path.length - 1] = JSON.parse(text.slice(stringStart, stringEnd + 1)) as string;
      stringStart = stringEnd + 1;
      if (holdsRows || !isAt(path, place)) continue;
      at = cutAfter(at);
      yield;
    }
  }
  const document: unknown = JSON.parse(frame + text.slice(copiedTo));
  return payloads.length > 0 ? restore(document, place, payloads) : document;
}

function restore(value: unknown, [step, ...rest]: PayloadPlace, payloads: string[]): unknown {
  if (step === undefined) return new RawJson(payloads[value as number] as string);
  if (typeof step !== 'string') return step.reduce((done, name) => restore(done, [name, ...rest], payloads), value);
  if (Array.isArray(value)) return step === '*' ? value.map((element) => restore(element, rest, payloads)) : value;
  if (typeof value !== 'object' || value === null || step === '*' || !Object.hasOwn(value, step)) return value;
  return { ...value, [step]: restore((value as Record<string, unknown>)[step], rest, payloads) };
}

function takeStep(steps: Steps<unknown>, text: string, place: PayloadPlace): IteratorResult<void, unknown> {
  // Rows may be of any depth, and jsonc-parser recurses.
  return withSyntaxRefused(text, [], () => steps.next(), place.at(-1) !== '*');
}

/** Parses a JSON document, but keeps each value at `place` as `RawJson`, in the very bytes that it came in. */
export function parseKeepingPayloads(text: string, place: PayloadPlace = [], count: Count = { values: 0 }): unknown {
  for (const steps = parseFrame(text, place, count); ;) {
    const step = takeStep(steps, text, place);
    if (step.done) return step.value;
  }
}

/** The same for a large document, of which others get a turn between payloads. */
export async function parseInSlices(
  text: string,
  place: PayloadPlace = [],
  count: Count = { values: 0 },
): Promise<unknown> {
  for (const [steps, slices] = [parseFrame(text, place, count), new Slices()]; ;) {
    const step = takeStep(steps, text, place);
    if (step.done) return step.value;
    if (slices.over) await slices.rest();
  }
}

/** Parses the rows of one document, which share its bound on values. */
export function rowParser(place: PayloadPlace): (row: RawJson) => unknown {
  const count = { values: 0 };
  return ({ text }) => parseKeepingPayloads(text, place, count);
}
