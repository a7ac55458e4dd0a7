import type { Wordings } from './wording';

export const SIGNING = {
  'not-signing-key': {
    kind: 'invalid',
    en: 'An Ed25519 key is "whsk_" followed by the base64 of its 32-byte seed, alone or with its public key after it.',
    tr: 'Ed25519 anahtarı, “whsk_” ve ardından 32 baytlık tohumun (tek başına ya da peşinden açık anahtarla birlikte) base64’üdür.',
  },
  'signing-key-halves': {
    kind: 'invalid',
    en: 'The second half of this Ed25519 key is not the public key of its first half. Copy it again, or give the 32-byte seed alone.',
    tr: 'Bu Ed25519 anahtarının ikinci yarısı, ilk yarısının açık anahtarı değil. Yeniden kopyalayın ya da yalnızca 32 baytlık tohumu girin.',
  },
  'signing-key-public': {
    kind: 'invalid',
    en: 'This is a public key, which cannot sign. Give the private "whsk_" key, or none to have one made.',
    tr: 'Bu bir açık anahtar ve imza atamaz. “whsk_” ile başlayan özel anahtarı girin ya da üretilmesi için boş bırakın.',
  },
  'signing-needs-key': {
    kind: 'invalid',
    en: 'Ed25519 needs a "whsk_" key, and this is a shared secret.',
    tr: 'Ed25519 için “whsk_” anahtarı gerekir; bu ise ortak bir gizli anahtar.',
  },
  'signing-needs-secret': {
    kind: 'invalid',
    en: 'HMAC needs a "whsec_" secret, and this is an Ed25519 key.',
    tr: 'HMAC için “whsec_” gizli anahtarı gerekir; bu ise bir Ed25519 anahtarı.',
  },
  'signing-needs-rotation': {
    kind: 'invalid',
    en: 'Another scheme needs another key, which the receiver does not have yet. Rotate the secret with this "signing", so that both sign for a while.',
    tr: 'Başka bir yöntem, alıcıda henüz bulunmayan başka bir anahtar gerektirir. İkisi bir süre birlikte imzalasın diye gizli anahtarı bu “signing” değeriyle yenileyin.',
  },
} as const satisfies Wordings;
