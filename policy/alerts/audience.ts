import { type AlertFacts, type Trigger, triggerOf } from './facts';

export const MAX_CONTACTS = 5;

/** What an application's developers and contacts are mailed for while it has no channel. */
export const DEFAULT_MAIL_TRIGGERS: Trigger[] = ['failing', 'restored', 'disabled', 'behind'];

/** Whom an application could tell. `channels` are the triggers of each of its own that is not refused. */
export type Audience = { channels: string[][]; developers: string[]; contactEmails: string[] };

/** The addresses that get the default mail, each once. */
export function defaultRecipients({ channels, developers, contactEmails }: Audience): string[] {
  return channels.length > 0 ? [] : [...new Set([...developers, ...contactEmails])];
}

export const UNTOLD_CAUSES = ['no-recipient', 'no-mail', 'no-trigger', 'mail-failed'] as const;
export type UntoldCause = (typeof UNTOLD_CAUSES)[number];

/** Whether the server sends e-mail, and whether the last default mail to an address did not arrive. */
type Mailing = { mail: boolean; hasFailed: (address: string) => boolean };

/** Why nobody of an application's would hear of an endpoint that keeps failing or is disabled. Null if someone would. */
export function whyUntold(audience: Audience, { mail, hasFailed }: Mailing): UntoldCause | null {
  const { channels } = audience;
  if (channels.flat().some((trigger) => trigger === 'failing' || trigger === 'disabled')) return null;
  if (channels.length > 0) return 'no-trigger';
  if (!mail) return 'no-mail';
  const recipients = defaultRecipients(audience);
  if (recipients.length === 0) return 'no-recipient';
  return recipients.every(hasFailed) ? 'mail-failed' : null;
}

/** A channel hears that an endpoint has caught up only if it hears that one is behind. */
export function wants(triggers: string[], facts: AlertFacts): boolean {
  return triggers.includes(triggerOf(facts)) && (facts.trigger !== 'caught-up' || triggers.includes('behind'));
}

// An endpoint that is deleted in its trouble never leaves the list.
const MAX_UNRESOLVED = 1000;

/**
 * The default mail tells of a trouble's end only to whoever it told of that trouble, which `unresolved` remembers.
 * Gives that list as it is after these facts, or null if they are not to be mailed.
 */
export function afterDefaultMail(unresolved: string[], facts: AlertFacts): string[] | null {
  if (!('endpointId' in facts) || !wants(DEFAULT_MAIL_TRIGGERS, facts)) return null;
  const { trigger, endpointId } = facts;
  if (trigger === 'expiring' || trigger === 'certificate') return unresolved;
  const trouble = `${trigger === 'behind' || trigger === 'caught-up' ? 'behind' : 'failing'} ${endpointId}`;
  const others = unresolved.filter((other) => other !== trouble);
  if (triggerOf(facts) !== 'restored') return [...others, trouble].slice(-MAX_UNRESOLVED);
  return others.length < unresolved.length ? others : null;
}
