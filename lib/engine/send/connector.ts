import { isIP, type LookupFunction, type Socket } from 'node:net';
import { createSecureContext } from 'node:tls';
import { buildConnector } from 'undici';
import { requireSpareDescriptors } from '@/lib/base/descriptors';
import { mayReach } from '@/policy/address';
import { isOwnFault, Unreachable } from './failure';
import type { Lookup } from './lookup';

/** Returns the socket at once, so that a deadline can end a connect that stalls. */
export type Connector = (
  options: buildConnector.Options,
  callback: buildConnector.Callback,
  appId?: string,
) => Socket | undefined;

// Node's own 250 ms for each address of a host is less than a round trip to a distant one.
const ADDRESS_TIMEOUT_MS = 2000;

/** Opens sockets, and only to addresses that may be reached. The address that is judged is the one that is dialled. */
export function createConnector(lookup: Lookup, allowNetworks: string[], ca?: string): Connector {
  const underWay = new Map<string, Promise<string[]>>();
  // Node asks for the addresses before `connect` returns, and has no way to pass anything along.
  let connectingApp = '';

  async function reachableAddresses(hostname: string, appId: string): Promise<string[]> {
    // A resolver that cannot open a socket or a file says that the name is unknown, or that its server refused.
    requireSpareDescriptors(2);
    const found = await lookup(hostname, appId).catch((error: NodeJS.ErrnoException) => {
      if (isOwnFault(error)) throw error;
      requireSpareDescriptors();
      throw new Unreachable('dns', `The name ${hostname} was not found (${error.code ?? error.message})`);
    });
    const reachable = found.filter((address) => mayReach(address, allowNetworks));
    // The address goes unnamed: it would map the operator's network for whoever can save a URL.
    if (reachable.length === 0) throw new Unreachable('blocked', `${hostname} has no public address`);
    return reachable;
  }

  const guardedLookup: LookupFunction = (hostname, _options, callback) => {
    const key = `${connectingApp} ${hostname}`;
    const addresses =
      underWay.get(key) ?? reachableAddresses(hostname, connectingApp).finally(() => underWay.delete(key));
    underWay.set(key, addresses);
    addresses.then(
      (found) =>
        callback(
          null,
          found.map((address) => ({ address, family: isIP(address) })),
        ),
      (error: Error) => callback(error, []),
    );
  };

  // undici returns the socket, although its types do not say so.
  const connect = buildConnector({
    lookup: guardedLookup,
    autoSelectFamily: true,
    autoSelectFamilyAttemptTimeout: ADDRESS_TIMEOUT_MS,
    secureContext: createSecureContext({ ca }),
    timeout: 0,
  }) as Connector;

  return (options, callback, appId = '') => {
    connectingApp = appId;
    // Node never looks a literal up, so the guard above does not see it.
    if (!isIP(options.hostname) || mayReach(options.hostname, allowNetworks)) return connect(options, callback);
    queueMicrotask(() => callback(new Unreachable('blocked', `${options.hostname} is not a public address`), null));
    return undefined;
  };
}
