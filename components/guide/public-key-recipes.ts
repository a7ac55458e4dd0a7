import { type RecipeFile, type RecipeName, RECIPES } from './recipes';

// The recipes for an endpoint that signs with Ed25519. They differ only in how they verify. The tests run these texts.

const NODE_VERIFIER = `import { createPublicKey, verify } from 'node:crypto';

export class Webhook {
  constructor(publicKey) {
    const x = Buffer.from(publicKey.replace('whpk_', ''), 'base64').toString('base64url');
    this.key = createPublicKey({ key: { kty: 'OKP', crv: 'Ed25519', x }, format: 'jwk' });
  }

  verify(body, headers) {
    const timestamp = headers['webhook-timestamp'];
    const signed = Buffer.concat([Buffer.from(\`\${headers['webhook-id']}.\${timestamp}.\`), Buffer.from(body)]);
    // During a rotation there is one signature for each key.
    const genuine = (headers['webhook-signature'] ?? '')
      .split(' ')
      .some((one) => one.startsWith('v1a,') && verify(null, signed, this.key, Buffer.from(one.slice(4), 'base64')));
    if (!genuine || !(Math.abs(Date.now() / 1000 - timestamp) <= 300)) throw new Error('Not a genuine webhook.');
  }
}
`;

const PHP_CHECK = `$signed = array_filter($signatures, fn ($one) => str_starts_with($one, 'v1a,')
$1    && strlen($bytes = base64_decode(substr($one, 4))) === SODIUM_CRYPTO_SIGN_BYTES
$1    && sodium_crypto_sign_verify_detached($bytes, "$id.$timestamp.$body", $key));`;

const PYTHON_KEY = `from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

KEY = Ed25519PublicKey.from_public_bytes($1)`;

const PYTHON_CHECK = `    # During a rotation there is one signature for each key.
    for one in headers.get("webhook-signature", "").split():
        try:
            KEY.verify(base64.b64decode(one.removeprefix("v1a,")), f"{id}.{timestamp}.".encode() + body)
            return True
        except (InvalidSignature, ValueError):
            pass
    return False
`;

const CHANGES: [from: RegExp, to: string][] = [
  [/'standardwebhooks'/, "'./webhook.mjs'"],
  [/WEBHOOK_SECRET/g, 'WEBHOOK_PUBLIC_KEY'],
  [/whsec_/, 'whpk_'],
  [/'secret' =>/, "'public_key' =>"],
  [/webhooks\.secret/, 'webhooks.public_key'],
  [/for each secret/, 'for each key'],
  [/^ *\$expected = .*\n/m, ''],
  [/^( *)\$signed = .*/m, `$1${PHP_CHECK}`],
  [/import base64, hmac,/, 'import base64,'],
  [/\nKEY = (.*)/, PYTHON_KEY],
  [/ {4}digest = .*?for one in signatures\)\n/s, PYTHON_CHECK],
];

const VERIFIER_NAMES: Partial<Record<RecipeName, string>> = {
  express: 'webhook.mjs',
  next: 'app/webhooks/webhook.mjs',
};

export function publicKeyFiles(recipe: RecipeName): RecipeFile[] {
  const files = RECIPES[recipe].files.map(({ name, code }) => ({
    name,
    code: CHANGES.reduce((text, [from, to]) => text.replace(from, to), code),
  }));
  const name = VERIFIER_NAMES[recipe];
  return name ? files.toSpliced(1, 0, { name, code: NODE_VERIFIER }) : files;
}
