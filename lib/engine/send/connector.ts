import { isIP, type LookupFunction, type Socket } from 'node:net';
import { createSecureContext, type SecureContext } from 'node:tls';
import { buildConnector } from 'undici';
import { requireSpareDescriptors } from '@/lib/base/descriptors';
import { mayReach } from '@/policy/address';
import type { TlsCredentials } from './credentials';
import { isOwnFault, Unreachable } from './failure';
import type { Lookup } from './lookup';
import { ADDRESS_TIMEOUT_MS, type OutboundProxy, Tunnel } from './proxy';

/** `onSocket` is told as soon as there is one, so that a deadline can end a connect that stalls. A tunnel is returned for the same reason. */
export type Connector = (
  options: buildConnector.Options,
  callback: buildConnector.Callback,
  purpose: { appId: string; tls?: TlsCredentials },
  onSocket: (socket: Socket) => void,
) => Tunnel | undefined;

// undici returns the socket, although its types do not say so.
type Connect = (options: buildConnector.Options, callback: buildConnector.Callback) => Socket;

type ConnectorOptions = { lookup: Lookup; allowNetworks: string[]; proxy?: OutboundProxy; ca?: string };

const MAX_KEPT_CONTEXTS = 2000;

/** `otherwise` is what to trust where the credentials have no authority. */
export function secureContextOf({ client, ca }: Omit<TlsCredentials, 'id'>, otherwise?: string): SecureContext {
  return createSecureContext({
    cert: client?.chain.join(''),
    key: client?.privateKey,
    ca: ca.length > 0 ? ca : otherwise,
    // People are often handed the issuing authority, and not its root.
    allowPartialTrustChain: ca.length > 0,
  });
}

/** Opens sockets, and only to addresses that may be reached. The address that is judged is the one that is dialled. */
export function createConnector({ lookup, allowNetworks, proxy, ca }: ConnectorOptions): Connector {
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

  function addressesOf(hostname: string, appId: string): Promise<string[]> {
    const key = `${appId} ${hostname}`;
    const addresses = underWay.get(key) ?? reachableAddresses(hostname, appId).finally(() => underWay.delete(key));
    underWay.set(key, addresses);
    return addresses;
  }

  const guardedLookup: LookupFunction = (hostname, _options, callback) => {
    addressesOf(hostname, connectingApp).then(
      (found) =>
        callback(
          null,
          found.map((address) => ({ address, family: isIP(address) })),
        ),
      (error: Error) => callback(error, []),
    );
  };

  // Each has a cache of TLS sessions. A resumed session carries the identity and the trust with which it began.
  const build = (secureContext: SecureContext): Connect =>
    buildConnector({
      lookup: guardedLookup,
      autoSelectFamily: true,
      autoSelectFamilyAttemptTimeout: ADDRESS_TIMEOUT_MS,
      secureContext,
      timeout: 0,
    }) as Connect;
  const plain = build(createSecureContext({ ca }));
  /** Longest unused first. */
  const byCredentials = new Map<string, Connect>();

  function connectWith(tls?: TlsCredentials): Connect {
    if (!tls) return plain;
    const connect = byCredentials.get(tls.id) ?? build(secureContextOf(tls, ca));
    byCredentials.delete(tls.id);
    byCredentials.set(tls.id, connect);
    const [oldest] = byCredentials.keys();
    if (oldest && byCredentials.size > MAX_KEPT_CONTEXTS) byCredentials.delete(oldest);
    return connect;
  }

  return (options, callback, { appId, tls }, onSocket) => {
    const { hostname, host = hostname, protocol, port } = options;
    // Node never looks a literal up, so the guard above does not see it.
    if (isIP(hostname) && !mayReach(hostname, allowNetworks)) {
      queueMicrotask(() => callback(new Unreachable('blocked', `${hostname} is not a public address`), null));
      return undefined;
    }
    if (!proxy) {
      connectingApp = appId;
      onSocket(connectWith(tls)(options, callback));
      return undefined;
    }

    const [tunnel, secure] = [new Tunnel(proxy), protocol === 'https:'];
    (isIP(hostname) ? Promise.resolve([hostname]) : addressesOf(hostname, appId))
      .then((addresses) => tunnel.open(addresses, port || (secure ? '443' : '80'), host))
      .then((socket) => {
        if (secure) return onSocket(connectWith(tls)({ ...options, httpSocket: socket }, callback));
        onSocket(socket.setNoDelay(true));
        callback(null, socket);
      })
      .catch((error: Error) => callback(error, null));
    return tunnel;
  };
}
