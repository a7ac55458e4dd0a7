/** What is wrong with the proxy, or with Teslim's settings for it. */
export const PROXY_FAULTS = ['proxy-down', 'proxy-refuses-teslim', 'proxy-will-not-tunnel'] as const;
export type ProxyFaultReason = (typeof PROXY_FAULTS)[number];

/** What a proxy's answer to CONNECT means. `denied` and `unreachable` are about the receiver, and spend an attempt. */
export function readProxyAnswer(status: number, phrase: string): 'open' | 'denied' | 'unreachable' | ProxyFaultReason {
  if (status >= 200 && status < 300) return 'open';
  // tinyproxy 1.11 answers 407 to no password, 401 to a wrong one, and these words to a client that it does not allow.
  if (status === 407 || status === 401 || (status === 403 && phrase === 'Access denied')) return 'proxy-refuses-teslim';
  if (status === 403) return 'denied';
  // tinyproxy's is 500, whatever kept it from the address.
  return [500, 502, 503, 504].includes(status) ? 'unreachable' : 'proxy-will-not-tunnel';
}
