import { hash, X509Certificate } from 'node:crypto';
import type { Scope } from '@/lib/access/scope';
import { Refusal } from '@/lib/base/errors';
import type { Context } from '@/lib/context';
import { secureContextOf } from '@/lib/engine/send/connector';
import type { TlsCredentials } from '@/lib/engine/send/credentials';
import type { Instant } from '@/policy/time';
import { type Edit, editEndpoint } from './edit-endpoint';
import { type CertificateFacts, factsOf, holdsPrivateKey, readCertificates, readPrivateKey } from './read-pem';

export const MAX_CHAIN = 10;
export const MAX_AUTHORITIES = 20;

/** In PEM, as it was pasted. Null removes a part, and one that is left out stays. */
export type TlsFields = { certificate?: string | null; privateKey?: string | null; ca?: string | null };

export type ShownTls = { certificate: CertificateFacts | null; chain: CertificateFacts[]; ca: CertificateFacts[] };

type Client = TlsCredentials['client'];

const factsOfPem = (pem: string): CertificateFacts => factsOf(new X509Certificate(pem));

export function describeTls(tls: TlsCredentials | undefined): ShownTls {
  const [certificate = null, ...chain] = tls?.client?.chain.map(factsOfPem) ?? [];
  return { certificate, chain, ca: tls?.ca.map(factsOfPem) ?? [] };
}

/** The leaf, and after each certificate those that issued it, which is the order that servers want. */
function chainFrom(leaf: X509Certificate, given: X509Certificate[]): X509Certificate[] {
  const chain = new Set([leaf]);
  for (const issued of chain) for (const issuer of given) if (issued.checkIssued(issuer)) chain.add(issuer);
  const stray = given.find((certificate) => !chain.has(certificate));
  if (stray) throw new Refusal('certificate-outside-chain', { subject: factsOf(stray).subject }).at('certificate');
  return [...chain];
}

function readClient(certificate: string, keyText: string | null | undefined, now: Instant): Client {
  const given = readCertificates(certificate, 'certificate', MAX_CHAIN, now);
  if (!keyText) throw new Refusal('required').at('privateKey');
  const key = readPrivateKey(keyText, keyText === certificate ? 'certificate' : 'privateKey');
  const leaf = given.find((each) => each.checkPrivateKey(key));
  if (!leaf) {
    const likeliest = given.find(({ ca }) => !ca) ?? (given[0] as X509Certificate);
    throw new Refusal('private-key-mismatch', { subject: factsOf(likeliest).subject }).at('privateKey');
  }
  const client = {
    chain: chainFrom(leaf, given).map(String),
    privateKey: String(key.export({ type: 'pkcs8', format: 'pem' })),
    expiresAt: factsOf(leaf).expiresAt,
  };
  try {
    secureContextOf({ client, ca: [] });
  } catch (error) {
    const { reason, message } = error as Error & { reason?: string };
    throw new Refusal('certificate-unusable', { cause: reason ?? message }).at('certificate');
  }
  return client;
}

function clientAfter({ certificate, privateKey }: TlsFields, before: Client, now: Instant): Client {
  if (!certificate && privateKey) throw new Refusal('required').at('certificate');
  if (certificate === undefined && privateKey === null && before) throw new Refusal('required').at('privateKey');
  if (!certificate) return certificate === null ? null : before;
  const kept = privateKey === undefined ? before?.privateKey : null;
  return readClient(certificate, privateKey ?? (holdsPrivateKey(certificate, 'certificate') ? certificate : kept), now);
}

function tlsAfter(fields: TlsFields, before: TlsCredentials | undefined, now: Instant): TlsCredentials | undefined {
  const client = clientAfter(fields, before?.client ?? null, now);
  const kept = fields.ca === null ? [] : (before?.ca ?? []);
  const ca = fields.ca ? readCertificates(fields.ca, 'ca', MAX_AUTHORITIES, now).map(String) : kept;
  if (!client && ca.length === 0) return undefined;
  return { id: hash('sha256', JSON.stringify([client, ca]), 'base64url'), client, ca };
}

/** A certificate that stays keeps its row, and so is warned of once. */
async function noteExpiries({ tx, endpoint }: Edit, { certificate, chain, ca }: ShownTls): Promise<void> {
  const owner = { appId: endpoint.appId, endpointId: endpoint.id };
  const data = [certificate ?? [], chain, ca]
    .flat()
    .map(({ fingerprint, subject, expiresAt }) => ({ ...owner, fingerprint, subject, expiresAt: new Date(expiresAt) }));
  const fingerprint = { notIn: data.map((row) => row.fingerprint) };
  await tx.prisma.certificateExpiry.deleteMany({ where: { ...owner, fingerprint } });
  await tx.prisma.certificateExpiry.createMany({ data, skipDuplicates: true });
}

/** For the history. A renewed certificate may differ from the old one in its fingerprint alone. */
function summaryOf({ certificate, chain, ca }: ShownTls): Record<'certificate' | 'ca', string | null> {
  const listed = (all: CertificateFacts[]): string | null =>
    all.map(({ subject, fingerprint }) => `${subject} (${fingerprint.slice(0, 11)})`).join('; ') || null;
  return { certificate: certificate && listed([certificate, ...chain]), ca: listed(ca) };
}

export function changeTls(ctx: Context, scope: Scope, id: string, fields: TlsFields): Promise<ShownTls> {
  return editEndpoint(ctx, scope, id, async (edit) => {
    const { secrets, now, save } = edit;
    const tls = tlsAfter(fields, secrets.tls, now);
    const shown = describeTls(tls);
    if (tls?.id === secrets.tls?.id) {
      return shown;
    }
    const isUsed = [secrets.url, secrets.oauth?.tokenUrl].some((url) => url?.startsWith('https:'));
    if ((fields.certificate ?? fields.ca) && !isUsed) throw new Refusal('tls-needs-https');

    const [from, to] = [summaryOf(describeTls(secrets.tls)), summaryOf(shown)];
    const parts = (['certificate', 'ca'] as const).filter((part) => from[part] !== to[part]);
    const changes = Object.fromEntries(parts.map((part) => [part, { from: from[part], to: to[part] }]));
    await save({ action: 'edited', detail: { changes }, secrets: { tls } });
    await noteExpiries(edit, shown);
    return shown;
  });
}
