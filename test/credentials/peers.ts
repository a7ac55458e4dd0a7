import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { TLSSocket } from 'node:tls';
import { onTestFinished } from 'vitest';
import { issueCertificate } from '@/bench/issue-certificate';
import { testReceiver } from '@/test/send/fixture';
import { need } from '@/test/support/needs';
import { test as worldTest } from '@/test/support/world';

/** A bank's own authorities, its server at bank.test, and the client certificate that it has issued. */
function makePki(dir: string) {
  const issue = (name: string, order?: Parameters<typeof issueCertificate>[2]) => issueCertificate(dir, name, order);
  const root = issue('Bank Root', { authority: true, days: 3650 });
  const issuing = issue('Bank Issuing', { by: root, authority: true, days: 3650 });
  const client = issue('Şube İstemcisi', { by: issuing });
  const server = issue('bank.test', { by: root, names: 'DNS:bank.test' });
  const tls = { certificate: client.cert + issuing.cert, privateKey: client.key, ca: root.cert };
  return { issue, root, issuing, client, server, tls };
}

export type Pki = ReturnType<typeof makePki>;

export function scratchDir() {
  const dir = mkdtempSync(join(tmpdir(), 'teslim-peer-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  return dir;
}

export function pkiFor(skip) {
  need('openssl', skip);
  return makePki(scratchDir());
}

export const test = worldTest.extend<{ pki: Pki }>({ pki: ({ skip }, use) => use(pkiFor(skip)) });

/** An endpoint at a TLS server that trusts the root alone, and demands a certificate. `seen` is what each request came with. */
export async function bankEndpoint(world, pki: Pki, { demands = true, fields = {}, ...options } = {}) {
  const seen = [];
  const { cert, key } = pki.server;
  const tls = { cert, key, ca: pki.root.cert, requestCert: true, rejectUnauthorized: demands, ...options };
  const receiver = await testReceiver({
    tls,
    answers({ response }) {
      const socket = response.socket as TLSSocket;
      const { subject } = socket.getPeerCertificate();
      seen.push({ client: subject?.CN ?? null, sni: socket.servername, resumed: socket.isSessionReused() });
      return { status: 200, body: { decision: 'allow' } };
    },
  });
  world.names.set('bank.test', ['127.0.0.1']);
  const url = receiver.url.replace('127.0.0.1', 'bank.test');
  const { id, appId, path } = await world.endpoint({ url, ...fields });
  return { ...receiver, url, id, appId, path, seen };
}

/** Sends a test, and gives its one attempt. */
export async function tried(world, { appId, path }) {
  const { deliveryId } = await world.succeed('POST', `${path}/test`, {});
  const { attempts } = await world.succeed('GET', `/app/${appId}/delivery/${deliveryId}`);
  return attempts[0];
}

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** Runs a program until the test ends, and waits for the line that says it is ready. */
export async function runPeer(program: string, args: string[], ready: RegExp) {
  const child = spawn(program, args, { stdio: ['pipe', 'pipe', 'ignore'] });
  const exited = once(child, 'exit');
  const stop = async () => void (child.kill('SIGKILL'), await exited);
  onTestFinished(stop);
  const lines: string[] = [];
  await new Promise((resolve, reject) => {
    createInterface(child.stdout).on('line', (line) => (lines.push(line), ready.test(line) && resolve(null)));
    exited.then(() => reject(new Error(`${program} ended: ${lines.join('\n')}`)));
  });
  return { lines, stop, signal: (signal: NodeJS.Signals) => child.kill(signal) };
}

export const PROXY_LOGIN = 'teslim:the-proxy-password';

export async function startTinyproxy(skip, { port = 0, rules = '' } = {}) {
  const program = need('tinyproxy-bin', skip);
  port ||= await freePort();
  const config = join(scratchDir(), 'tinyproxy.conf');
  writeFileSync(config, `Port ${port}\nListen 127.0.0.1\nBasicAuth ${PROXY_LOGIN.replace(':', ' ')}\n${rules}\n`);
  const peer = await runPeer(program, ['-d', '-c', config], /Accepting connections/);
  const targets = () => peer.lines.flatMap((line) => /: CONNECT (\S+) HTTP/.exec(line)?.[1] ?? []);
  return { ...peer, port, url: `http://${PROXY_LOGIN}@127.0.0.1:${port}`, targets };
}
