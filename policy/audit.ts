import { type AppRole, isGuest, mayGrantAccess } from './access';
import { DAY_MS, MINUTE_MS } from './time';

// A year, and the weeks that its audit takes.
export const DEFAULT_AUDIT_RETENTION_MS = 400 * DAY_MS;

/** For this long, one entry stands for an actor's looks at what one endpoint's script made. */
export const LOOKS_PER_ENTRY_MS = 5 * MINUTE_MS;

/** What happened to one field. For a secret, and for a value too large to repeat, only that it `changed`. */
export type Change = { from?: unknown; to?: unknown } | { changed: true };
export type Changes = Record<string, Change>;

export const CHANGED: Change = { changed: true };

/** The first words of the names that have several: `headers` for `headers.x-key`. */
export function groupsOf(changes: Changes): string[] {
  return [...new Set(Object.keys(changes).flatMap((name) => /^\w+(?=\.)/.exec(name)?.[0] ?? []))];
}

/** A row of an endpoint's history. Read-only access may see it, so `detail` holds no secret. */
export type EndpointEdit = { id: string; action: string; detail: object };

/** `command` is `teslim admin` on the database itself. `anonymous` has shown no credentials. */
export const ACTOR_KINDS = ['user', 'key', 'visitor', 'command', 'anonymous'] as const;
export type ActorKind = (typeof ACTOR_KINDS)[number];

/** Who sees an entry. `granters` may let others into the application, and `all` have any access to it. */
export type Readers = 'operators' | 'granters' | 'all';

/** An entry tells of a call, so it is for those who may use that kind of route. */
export function readersOf(access: string): Readers {
  if (access === 'app-read' || access === 'app-write') return 'all';
  return access === 'app-grant' ? 'granters' : 'operators';
}

/** What a caller sees: the entries for which `readers`, who the `operators` were, IP addresses and sign-ins (`origins`), and e-mail `addresses`. */
export type Sight = { readers: Readers[]; operators: boolean; origins: boolean; addresses: boolean };

export function sightOf(caller: { kind: string; operator: boolean }, role: AppRole | undefined): Sight {
  if (caller.operator)
    return { readers: ['all', 'granters', 'operators'], operators: true, origins: true, addresses: true };
  const grants = mayGrantAccess(caller, role);
  return {
    readers: grants ? ['all', 'granters'] : ['all'],
    operators: false,
    origins: grants,
    addresses: !isGuest(caller),
  };
}

// A URL inside a URL has its escapes escaped again.
const PERCENT = '%(?:25){0,3}';
const BYTE = `${PERCENT}[0-9a-f]{2}`;
// UTF-8, without the blocks of spaces and punctuation.
const LETTER = String.raw`[\p{L}\p{N}_]|${PERCENT}(?:(?:c[3-9a-f]|d[0-9a-f])${BYTE}|e[014-9a-d]${BYTE}${BYTE})`;
const SIGN = `[.+'-]|${PERCENT}(?:2[7bde]|5f)|%(?![0-9a-f]{2})`;
// Also as a URL spells one. The bounds are those of an address, and keep a long text from costing its square.
const ADDRESS = String.raw`(?:${LETTER})(?:${LETTER}|${SIGN}){0,63}(?:@|${PERCENT}40)[\p{L}\p{N}-]{1,63}(?:\.[\p{L}\p{N}-]{1,63}){0,8}`;
// Text that only looks like a place is taken out as an address is, so that it comes back as it was.
const PLACE = /\{@(\d+)\}/g;
// Any other escape is stepped over whole, or the digits of the `%3D` in `to%3Dayse%40…` would start the address.
const TAKEN_OUT = new RegExp(`(${ADDRESS}|${PLACE.source})|${BYTE}`, 'giu');
const ESCAPES = /(?:%[0-9a-f]{2})+/gi;

export const ERASED = '[erased]';

function mapText<Value>(value: Value, change: (text: string) => string): Value {
  const text = JSON.stringify(value);
  return JSON.parse(
    text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"/g, (quoted) => JSON.stringify(change(JSON.parse(quoted) as string))),
  ) as Value;
}

/** `value` with a place for each e-mail address in it, and the addresses by their places. */
export function takeAddresses<Value>(value: Value): { rest: Value; addresses: string[] } {
  const places = new Map<string, number>();
  const placeOf = (found: string, address: string | undefined): string => {
    if (address === undefined) return found;
    if (!places.has(address)) places.set(address, places.size);
    return `{@${places.get(address)}}`;
  };
  return { rest: mapText(value, (text) => text.replace(TAKEN_OUT, placeOf)), addresses: [...places.keys()] };
}

export function putAddresses<Value>(rest: Value, addressAt: (place: number) => string): Value {
  return mapText(rest, (text) => text.replace(PLACE, (_, place: string) => addressAt(Number(place))));
}

export function foldAddress(address: string): string {
  const decoded = (escapes: string): string => new URLSearchParams(`a=${escapes}`).get('a') ?? escapes;
  return address
    .trim()
    .replace(/%(?:25)+(?=[0-9a-f]{2})/gi, '%')
    .replace(ESCAPES, decoded)
    .toLowerCase();
}
