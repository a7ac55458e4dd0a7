import { RawJson } from '@/client/raw-json';
import { MASK } from '@/lib/engine/send/check-url';

const NAMES_A_PERSON = /^actor$|By$/;

// Enough is left to tell two apart.
const partOf = (address: string): string => address.replace(/(?<=.).*(?=@)/, MASK);

function masked(name: string, value: unknown, owner: { kind?: unknown }): unknown {
  // Its names are the user's own, and mean nothing here.
  if (name === 'metadata' || name === 'headers') return value;
  if (name === 'contactEmails' && Array.isArray(value)) return (value as string[]).map(partOf);
  if (typeof value !== 'string' || !value.includes('@')) return forGuest(value);
  if (NAMES_A_PERSON.test(name)) return MASK;
  // An alert channel's address is often a member's.
  return name === 'destination' && owner.kind === 'email' ? partOf(value) : value;
}

/** An answer as a guest sees it, with nobody's address. It goes by the names of fields, so a new route is covered. */
export function forGuest(answer: unknown): unknown {
  if (Array.isArray(answer)) return answer.map(forGuest);
  if (typeof answer !== 'object' || answer === null || answer instanceof RawJson) return answer;
  return Object.fromEntries(Object.entries(answer).map(([name, value]) => [name, masked(name, value, answer)]));
}
