import { type Finding, type Sent, signaturesIn } from './find-faults';

const bytesOf = (base64: string): Uint8Array<ArrayBuffer> =>
  Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));

/** Whether a `whpk_` key verifies one of an attempt's signatures. The browser does that, and only asynchronously. */
export async function judgePublicKey(sent: Sent, key: string): Promise<Finding> {
  if (!/^whpk_[A-Za-z0-9+/]{43}=?$/.test(key)) return { is: 'not-public-key', right: false };
  const signatures = signaturesIn(sent, 'v1a');
  if (signatures.length === 0) return { is: 'needs-shared-secret', right: false };
  const { headers, body } = sent;
  const signed = new TextEncoder().encode(`${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`);
  try {
    const publicKey = await crypto.subtle.importKey('raw', bytesOf(key.slice('whpk_'.length)), 'Ed25519', false, [
      'verify',
    ]);
    for (const { base64, place } of signatures) {
      if (await crypto.subtle.verify('Ed25519', publicKey, bytesOf(base64), signed))
        return { is: place === 0 ? 'right-public-key' : 'retiring-public-key', right: true };
    }
    return { is: 'other-public-key', right: false };
  } catch {
    return { is: 'no-ed25519', right: false };
  }
}
