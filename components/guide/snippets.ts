export const NODE_RECEIVER = `import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';

const webhook = new Webhook(process.env.WEBHOOK_SECRET);
const seen = new Set(); // In production: a table with a unique id.

const server = createServer(async (request, response) => {
  let message;
  try {
    message = webhook.verify(await buffer(request), request.headers); // Raw bytes.
  } catch {
    return response.writeHead(401).end();
  }
  const id = request.headers['webhook-id'];
  if (!seen.has(id)) {
    seen.add(id); // Store the message here, and do the work later.
    console.log(id, request.headers['teslim-event-type'], message);
  }
  response.writeHead(200).end();
});
server.listen(process.env.PORT ?? 4000, () => console.log(server.address().port));
`;

export const PYTHON_VERIFIER = `import base64, hashlib, hmac, time

def is_genuine(secret: str, headers, body: bytes) -> bool:
    """body is the raw bytes, before any JSON parser sees them."""
    id = headers.get("webhook-id", "")
    timestamp = headers.get("webhook-timestamp", "")
    if not timestamp.isdecimal() or abs(time.time() - float(timestamp)) > 300:
        return False
    key = base64.b64decode(secret.removeprefix("whsec_"))
    mac = hmac.new(key, f"{id}.{timestamp}.".encode() + body, hashlib.sha256)
    expected = b"v1," + base64.b64encode(mac.digest())
    # During a rotation there is one signature for each secret.
    given = headers.get("webhook-signature", "").encode().split()
    return any(hmac.compare_digest(expected, one) for one in given)
`;

export const SAMPLE_REQUEST = `POST /webhooks HTTP/1.1
content-type: application/json
webhook-id: 019b5b0e7c1e70aa8f3d2c6b9e41a7d0
webhook-timestamp: 1766759430
webhook-signature: v1,…
teslim-event-type: order.created
teslim-delivery-id: dlv_01KDDGWZ0Y5T8R3M6QXB2HJ7NC
teslim-attempt: 1

{"id":"019b5b0e7c1e70aa8f3d2c6b9e41a7d0","type":"order.created","timestamp":"2025-12-26T14:30:30.000Z","data":{"total":145.50}}
`;
