import { type AppRole, isGuest, mayGrantAccess } from './access';
import { DAY_MS } from './time';

// A year, and the weeks that its audit takes.
export const DEFAULT_AUDIT_RETENTION_MS = 400 * DAY_MS;

/** What happened to one field. For a secret, and for a value too large to repeat, only that it `changed`. */
export type Change = { from?: unknown; to?: unknown } | { changed: true };
export type Changes = Record<string, Change>;

export const CHANGED: Change = { changed: true };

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

// Also as a URL spells one. The bounds are those of an address, and keep a long text from costing its square.
const ADDRESS = /[\p{L}\p{N}_][\p{L}\p{N}._%+'-]{0,63}(?:@|%40)[\p{L}\p{N}-]{1,63}(?:\.[\p{L}\p{N}-]{1,63}){0,8}/gu;
// Text that only looks like a place is taken out as an address is, so that it comes back as it was.
const PLACE = /\{@(\d+)\}/g;
const TAKEN_OUT = new RegExp(`${ADDRESS.source}|${PLACE.source}`, 'gu');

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
  const placeOf = (address: string): string => {
    if (!places.has(address)) places.set(address, places.size);
    return `{@${places.get(address)}}`;
  };
  return { rest: mapText(value, (text) => text.replace(TAKEN_OUT, placeOf)), addresses: [...places.keys()] };
}

export function putAddresses<Value>(rest: Value, addressAt: (place: number) => string): Value {
  return mapText(rest, (text) => text.replace(PLACE, (_, place: string) => addressAt(Number(place))));
}

export function foldAddress(address: string): string {
  return address.trim().toLowerCase().replaceAll('%40', '@').replaceAll('%2b', '+');
}
