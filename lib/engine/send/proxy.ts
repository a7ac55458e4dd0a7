import { EventEmitter } from 'node:events';
import { type ClientRequest, request as httpRequest, type RequestOptions } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { isIPv6, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Clock } from '@/lib/base/clock';
import { Refusal } from '@/lib/base/errors';
import { literalAddress } from '@/policy/address';
import { type ProxyFaultReason, readProxyAnswer } from '@/policy/proxy-answer';
import type { Instant } from '@/policy/time';
import { isOwnFault, Unreachable } from './failure';

// Node's own 250 ms for each address of a host is less than a round trip to a distant one.
export const ADDRESS_TIMEOUT_MS = 2000;
// A proxy is silent while it waits for a receiver, and also when it is frozen or full. After this long it is asked
// which, and it has as long again to answer.
const SILENCE_MS = 1000;
// Faults come back at once, and a backlog would go round as fast as it can be read.
const FAULT_DELAY_MS = 200;

/** A fault of Teslim's own. Anyone who sends a test may read it, so it names no host. */
export class ProxyFault extends Refusal<ProxyFaultReason> {
  constructor(
    reason: ProxyFaultReason,
    /** The socket's error code, or the proxy's status. */
    readonly code: string,
  ) {
    super(reason, { code });
  }
}

/** The operator's HTTP proxy. It emits `used` for each tunnel that it was asked for, with the fault if there was one. */
export class OutboundProxy extends EventEmitter<{ used: [fault: ProxyFault | null] }> {
  /** How often it has answered, whatever it said. */
  answers = 0;
  faulty = false;
  /** When it last failed this process, or 0. */
  failedAt: Instant = 0;
  /** The last tunnel that it was asked for. Its address has been judged. */
  lastTarget: { address: string; port: string } | null = null;
  private probe: ClientRequest | null = null;
  private trial: Tunnel | null = null;

  constructor(
    private readonly url: URL,
    private readonly authorization: string | null,
    readonly clock: Clock,
  ) {
    super();
  }

  request({ method, path, headers }: RequestOptions): ClientRequest {
    const { protocol, hostname, port } = this.url;
    const [address, authorization] = [literalAddress(hostname), this.authorization];
    return (protocol === 'https:' ? httpsRequest : httpRequest)({
      host: address ?? hostname,
      port,
      // Node would take it from the `host` header, which names the receiver.
      servername: address ? '' : hostname,
      method,
      path,
      headers: { ...headers, ...(authorization && { 'proxy-authorization': authorization }) },
      agent: false,
    }).end();
  }

  /** Sends a request that is about the proxy itself (RFC 9110, 9.3.7). Any answer will do, a refusal too. */
  askIfAlive(): void {
    if (this.probe) return;
    const probe = (this.probe = this.request({ method: 'OPTIONS', path: '*', headers: { 'max-forwards': '0' } }));
    const cancel = this.clock.after(SILENCE_MS * 5, () => probe.destroy());
    probe.on('error', () => undefined);
    probe.on('socket', (socket) => socket.once('data', () => (this.answers++, probe.destroy())));
    probe.on('close', () => (cancel(), (this.probe = null)));
  }

  /** Asks for the last tunnel again and sends nothing through it, to learn whether a fault has ended. */
  recheck(): void {
    if (this.trial || !this.lastTarget) return;
    const { address, port } = this.lastTarget;
    const trial = (this.trial = new Tunnel(this));
    const cancel = this.clock.after(SILENCE_MS * 5, () => {
      if (!trial.blame()) this.note(null);
      trial.cancel();
    });
    void trial
      .open([address], port, address)
      .then((socket) => socket.destroy())
      .catch(() => undefined)
      .finally(() => (cancel(), (this.trial = null)));
  }

  note(fault: ProxyFault | null): void {
    this.faulty = fault !== null;
    if (fault) this.failedAt = this.clock.now();
    this.emit('used', fault);
  }

  close(): void {
    this.probe?.destroy();
    this.trial?.cancel();
  }
}

/** One connection's way through the proxy. */
export class Tunnel {
  private request: ClientRequest | null = null;
  private cancelled = false;
  /** What to blame on the proxy, if the time were up now. */
  private suspicion: () => ProxyFault | null = () => null;

  constructor(private readonly proxy: OutboundProxy) {}

  /** Asks for each address in turn. `host` is what the developer knows them as. */
  async open(addresses: string[], port: string, host: string): Promise<Socket> {
    for (const address of addresses.slice(0, -1)) {
      const cancel = this.proxy.clock.after(ADDRESS_TIMEOUT_MS, () =>
        this.request?.destroy(new Unreachable('timeout', `No connection to ${host}`)),
      );
      try {
        return await this.connect(address, port, host);
      } catch (error) {
        if (!(error instanceof Unreachable)) throw error;
      } finally {
        cancel();
      }
    }
    return this.connect(addresses.at(-1) ?? '', port, host);
  }

  /** For the deadline to ask. Null if the wait was not the proxy's doing. */
  blame(): ProxyFault | null {
    const fault = this.suspicion();
    if (fault) this.proxy.note(fault);
    return fault;
  }

  cancel(): void {
    this.cancelled = true;
    this.request?.destroy();
  }

  private async connect(address: string, port: string, host: string): Promise<Socket> {
    const { proxy } = this;
    try {
      if (this.cancelled) throw new Error('The request has ended.');
      proxy.lastTarget = { address, port };
      const { status, phrase, socket } = await this.ask(`${isIPv6(address) ? `[${address}]` : address}:${port}`);
      const meaning = readProxyAnswer(status, phrase);
      if (meaning !== 'open') socket.destroy();
      if (meaning !== 'open' && meaning !== 'denied' && meaning !== 'unreachable')
        throw new ProxyFault(meaning, `HTTP ${status}`);
      proxy.note(null);
      if (meaning === 'open') return socket;
      throw meaning === 'denied'
        ? new Unreachable('blocked', `The proxy does not allow connections to ${host} (PROXY_DENIED)`)
        : new Unreachable('refused', `The proxy could not reach ${host}, and answered ${status} (PROXY_UNREACHABLE)`);
    } catch (error) {
      if (!(error instanceof ProxyFault)) throw error;
      const again = proxy.faulty;
      proxy.note(error);
      this.suspicion = () => error;
      if (again) await sleep(FAULT_DELAY_MS);
      throw error;
    }
  }

  private ask(target: string): Promise<{ status: number; phrase: string; socket: Socket }> {
    const { proxy } = this;
    const request = (this.request = proxy.request({ method: 'CONNECT', path: target, headers: { host: target } }));
    const answersBefore = proxy.answers;
    let askedAt = Infinity;
    const cancelProbe = proxy.clock.after(SILENCE_MS, () => {
      askedAt = proxy.clock.now();
      if (proxy.answers === answersBefore) proxy.askIfAlive();
    });
    this.suspicion = () => {
      const hadTime = proxy.faulty || proxy.clock.now() - askedAt >= SILENCE_MS;
      return hadTime && proxy.answers === answersBefore ? new ProxyFault('proxy-down', 'ETIMEDOUT') : null;
    };

    return new Promise<{ status: number; phrase: string; socket: Socket }>((resolve, reject) => {
      request.on('connect', ({ statusCode = 0, statusMessage = '' }, socket, head) => {
        proxy.answers++;
        // Whoever takes the socket hears of its errors. Until then, one must not end the process.
        socket.on('error', () => undefined);
        if (head.length > 0) socket.unshift(head);
        resolve({ status: statusCode, phrase: statusMessage, socket });
      });
      request.on('error', (error: NodeJS.ErrnoException) => {
        const notTheProxy = this.cancelled || error instanceof Unreachable || isOwnFault(error);
        reject(notTheProxy ? error : new ProxyFault('proxy-down', error.code ?? error.name));
      });
    }).finally(() => {
      cancelProbe();
      this.request = null;
      this.suspicion = () => null;
    });
  }
}
