import { type Backlog, drainSite } from '@/bench/contenders';
import { interleave, printFigures, printRatio } from '@/bench/figures';
import { issueCertificate } from '@/bench/issue-certificate';
import { type Receiver, startReceiver } from '@/bench/receiver';
import { addBacklog, addFleet, settleTables } from '@/bench/seed';
import type { Site, Stage } from '@/bench/stage';
import type { TlsCredentials } from '@/lib/engine/send/credentials';
import type { EndpointSecrets } from '@/lib/engine/send/endpoint-secrets';

const LOAD: Backlog = { backlog: 40_000, endpoints: 100 };

/** Each endpoint gets a port of its own, as real ones have hosts, and each certificate an id: so none shares a socket or a session. */
async function setApart({ ctx }: Site, receiver: Receiver, client?: TlsCredentials['client']): Promise<void> {
  for (const { appId, id, sealed } of await ctx.db.prisma.endpoint.findMany()) {
    const url = `${await receiver.addOrigin()}/quick`;
    const secrets: EndpointSecrets = { ...ctx.vault.open<EndpointSecrets>(sealed), url };
    if (client) secrets.tls = { id, client, ca: [] };
    await ctx.db.prisma.endpoint.update({
      where: { appId_id: { appId, id } },
      data: { url, sealed: ctx.vault.seal(secrets) },
    });
  }
}

/** All keys are RSA 2048, and a client certificate comes with its intermediate. The handshakes are part of the run. */
export async function clientCertificates(stage: Stage, { backlog, endpoints } = LOAD): Promise<void> {
  const key = 'rsa:2048';
  const root = issueCertificate(stage.dir, 'Root', { authority: true, key });
  const issuing = issueCertificate(stage.dir, 'Issuing', { by: root, authority: true, key });
  const own = issueCertificate(stage.dir, 'Teslim', { by: issuing, key });
  const server = issueCertificate(stage.dir, 'Receiver', { by: root, names: 'IP:127.0.0.1', key });
  const plain = await startReceiver({ cert: server.cert, key: server.key });
  const demanding = await startReceiver({ cert: server.cert, key: server.key, ca: root.cert, requestCert: true });

  const drain = (receiver: Receiver, client?: TlsCredentials['client']): Promise<number> =>
    stage.withSite(async (site) => {
      const fleet = await addFleet({ ...site, origin: receiver.origin }, 'quick', endpoints);
      await setApart(site, receiver, client);
      await addBacklog(site, fleet, backlog);
      await settleTables(site);
      return drainSite({ ...stage, receiver }, site, backlog);
    });

  // The workers inherit it, and so trust the receivers as they would a public one.
  const before = process.env.NODE_EXTRA_CA_CERTS;
  process.env.NODE_EXTRA_CA_CERTS = root.certFile;
  try {
    const client = { chain: [own.cert, issuing.cert], privateKey: own.key, expiresAt: Number.MAX_SAFE_INTEGER };
    const rates = await interleave({
      'plain TLS': () => drain(plain),
      'client certificates': () => drain(demanding, client),
    });
    printFigures(rates, 'a second');
    printRatio('share of the rate with plain TLS', rates['client certificates'], rates['plain TLS']);
  } finally {
    if (before) process.env.NODE_EXTRA_CA_CERTS = before;
    else delete process.env.NODE_EXTRA_CA_CERTS;
    for (const receiver of [plain, demanding]) receiver.close();
  }
}
