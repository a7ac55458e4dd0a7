import ipaddr from 'ipaddr.js';

// ipaddr.js calls any IPv6 address outside its special ranges unicast, `::7f00:1` included.
const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

/** Whether a request may go to an IP address: it must be public, or inside one of the operator's CIDR ranges. */
export function mayReach(address: string, allowNetworks: readonly string[]): boolean {
  const ip = ipaddr.process(address);
  if (ip.range() === 'unicast' && (ip.kind() === 'ipv4' || ip.match(GLOBAL_IPV6))) return true;
  return allowNetworks.some((text) => {
    const network = ipaddr.parseCIDR(text);
    return network[0].kind() === ip.kind() && ip.match(network);
  });
}

/** Whether a host is this machine by its spelling alone. */
export function isLoopback(host: string): boolean {
  const address = ipaddr.IPv6.isValid(host) ? host : literalAddress(host);
  return address ? ipaddr.process(address).range() === 'loopback' : host.toLowerCase() === 'localhost';
}

/** The IP address that a parsed URL's `hostname` spells, or null for a name. */
export function literalAddress(hostname: string): string | null {
  if (hostname.startsWith('[')) return hostname.slice(1, -1);
  return ipaddr.IPv4.isValidFourPartDecimal(hostname) ? hostname : null;
}
