/** TESLIM_HEADER_PREFIX, where that is not set. */
export const OWN_PREFIX = 'teslim';

/** The names of the headers that a delivery has besides those of Standard Webhooks. */
export type OwnHeaders = { eventType: string; deliveryId: string; attempt: string; test: string };

export function ownHeadersOf(prefix: string): OwnHeaders {
  const start = prefix.toLowerCase();
  return {
    eventType: `${start}-event-type`,
    deliveryId: `${start}-delivery-id`,
    attempt: `${start}-attempt`,
    test: `${start}-test`,
  };
}

export function userAgentOf(prefix: string): string {
  return prefix.charAt(0).toUpperCase() + prefix.slice(1);
}

/** The rest of an operator's prefix stays free, for a header such as the signature that their receivers already check. */
export function isOwnHeader(name: string, prefix: string): boolean {
  return /^teslim-/i.test(name) || Object.values(ownHeadersOf(prefix)).includes(name.toLowerCase());
}

/** The prefix that a shown request was sent with, which may have been changed since. Custom headers come first, and are masked. */
export function prefixIn(headers: Record<string, unknown>): string {
  const name = Object.keys(headers).find((each) => each.endsWith('-delivery-id') && headers[each] !== '***');
  return name?.replace(/-delivery-id$/, '') ?? OWN_PREFIX;
}
