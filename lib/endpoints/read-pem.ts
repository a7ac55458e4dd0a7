import { createPrivateKey, type KeyObject, X509Certificate } from 'node:crypto';
import { Refusal, refuserAt } from '@/lib/base/errors';
import { validityOf } from '@/policy/credentials';
import { shorten } from '@/policy/shorten';
import type { Instant } from '@/policy/time';

type Block = { label: string; encrypted: boolean; pem: string };

export type CertificateFacts = {
  subject: string;
  issuer: string;
  startsAt: Instant;
  expiresAt: Instant;
  fingerprint: string;
};

// Room for RSA with 4,096 bits. Each handshake signs with the key, on the thread that all applications share.
const MAX_KEY_BYTES = 2500;

const BLOCK = /-----BEGIN ([A-Z0-9 ]{1,40})-----((?:(?!-----).)*)(-----END)?/gs;
// What JSON, YAML, a string in code or a quoted mail puts between the lines.
const FILLER = /["']\s*\+\s*["']|[\s>"',\\]/g;

/** Each block, written out afresh, so that nothing else of what was pasted goes further. */
function blocksOf(text: string, field: string): Block[] {
  return [...text.replace(/\\{1,4}[nrt]/g, '\n').matchAll(BLOCK)].map(([, label = '', body = '', end], index) => {
    if (!end) throw new Refusal('pem-cut', { number: index + 1 }).at(field);
    const lines = body.replace(FILLER, '').replace(/.{1,64}/g, '$&\n');
    const encrypted = label.startsWith('ENCRYPTED') || /Proc-Type:\s*4,\s*ENCRYPTED/.test(body);
    return { label, encrypted, pem: `-----BEGIN ${label}-----\n${lines}-----END ${label}-----\n` };
  });
}

// Node gives none for a certificate that is named by its alternative names alone.
const nameOf = (name: string | undefined): string => shorten((name ?? '').split('\n').reverse().join(', '), 300);

export function factsOf(certificate: X509Certificate): CertificateFacts {
  return {
    subject: nameOf(certificate.subject ?? certificate.subjectAltName),
    issuer: nameOf(certificate.issuer),
    startsAt: Date.parse(certificate.validFrom),
    expiresAt: Date.parse(certificate.validTo),
    fingerprint: certificate.fingerprint256,
  };
}

function parseCertificate({ pem }: Block, number: number, field: string): X509Certificate {
  try {
    const certificate = new X509Certificate(pem);
    // OpenSSL reads the key and the dates only when they are asked for.
    const { startsAt, expiresAt } = factsOf(certificate);
    if (certificate.publicKey && Number.isFinite(startsAt + expiresAt)) return certificate;
  } catch {
    // Its words name an ASN.1 routine, and help nobody.
  }
  throw new Refusal('certificate-damaged', { number }).at(field);
}

/** The certificates in a field, each once. All are valid `now`. */
export function readCertificates(text: string, field: string, most: number, now: Instant): X509Certificate[] {
  const refuse = refuserAt([field]);
  const all = blocksOf(text, field);
  const blocks = all.filter(({ label }) => /^((TRUSTED|X509) )?CERTIFICATE$/.test(label));
  if (blocks.length === 0 && all[0]) refuse('holds-other-pem', { found: all[0].label, wanted: 'CERTIFICATE' });
  if (blocks.length === 0) refuse('no-certificate');
  const distinct = blocks.filter((block, index) => blocks.findIndex(({ pem }) => pem === block.pem) === index);
  if (distinct.length > most) refuse('too-many-certificates', { most });

  return distinct.map((block) => {
    const certificate = parseCertificate(block, blocks.indexOf(block) + 1, field);
    const facts = factsOf(certificate);
    const [validity, { subject }] = [validityOf(facts, now), facts];
    const dateOf = (at: Instant): string => `${new Date(at).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
    if (validity === 'expired') refuse('certificate-expired', { subject, date: dateOf(facts.expiresAt) });
    if (validity === 'early') refuse('certificate-early', { subject, date: dateOf(facts.startsAt) });
    return certificate;
  });
}

const isKey = ({ label }: Block): boolean => /^((RSA|EC|ENCRYPTED) )?PRIVATE KEY$/.test(label);

export function holdsPrivateKey(text: string, field: string): boolean {
  return blocksOf(text, field).some(isKey);
}

function parseKey({ pem }: Block): KeyObject | null {
  try {
    // Without a passphrase, OpenSSL would ask the terminal for one if the label had lied.
    return createPrivateKey({ key: pem, passphrase: '' });
  } catch {
    return null;
  }
}

export function readPrivateKey(text: string, field: string): KeyObject {
  const refuse = refuserAt([field]);
  const all = blocksOf(text, field);
  const block = all.find(isKey);
  if (!block && all[0]) refuse('holds-other-pem', { found: all[0].label, wanted: 'PRIVATE KEY' });
  if (!block) return refuse('no-private-key');
  if (block.encrypted) refuse('private-key-encrypted');
  const key = parseKey(block) ?? refuse('private-key-damaged');
  if (key.export({ type: 'pkcs8', format: 'der' }).length > MAX_KEY_BYTES) refuse('private-key-too-large');
  return key;
}
