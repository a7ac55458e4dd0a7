import ipaddr from 'ipaddr.js';

export const SERVE_OTHERS = 'To serve others, run `teslim start` without --local.';

/** Takes a name or an address, the latter with or without a URL's brackets. */
export function isLoopback(hostname: string): boolean {
  const bare = hostname.replace(/^\[(.*)\]$/, '$1').toLowerCase();
  return bare === 'localhost' || (ipaddr.isValid(bare) && ipaddr.process(bare).range() === 'loopback');
}
