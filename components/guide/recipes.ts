// The tests run these texts, and hold docs/recipes.md to them.

export type RecipeFile = { name: string; code: string };

const INBOX = `create table webhook_inbox (
  id varchar(64) primary key,
  body text not null, -- In MySQL: longtext.
  done boolean not null,
  received_at timestamp not null default current_timestamp
);
`;

const EXPRESS = `import express from 'express';
import pg from 'pg';
import { Webhook } from 'standardwebhooks';

const webhook = new Webhook(process.env.WEBHOOK_SECRET);
const db = new pg.Pool({ connectionString: process.env.DATABASE_URL });
db.on('error', console.error);
const app = express();

// Before any app.use(express.json()), which would take the raw body away.
app.post('/webhooks', express.raw({ type: '*/*', limit: '2mb' }), async (request, response) => {
  try {
    webhook.verify(request.body, request.headers); // The signature and the timestamp.
  } catch {
    return response.sendStatus(401);
  }
  // A repeat changes nothing. If this fails, the answer is 500 and the message comes again.
  await db.query('insert into webhook_inbox (id, body, done) values ($1, $2, $3) on conflict do nothing', [
    request.get('webhook-id'),
    request.body.toString(),
    request.get('teslim-test') === 'true', // A test needs no work.
  ]);
  response.sendStatus(200);
});

const server = app.listen(process.env.PORT ?? 4000, () => console.log(server.address()));
`;

const NEXT = `import pg from 'pg';
import { Webhook } from 'standardwebhooks';

const db = new pg.Pool({ connectionString: process.env.DATABASE_URL });
db.on('error', console.error);

export async function POST(request) {
  const webhook = new Webhook(process.env.WEBHOOK_SECRET);
  const body = await request.text(); // Not request.json(): the signature is of the raw body.
  try {
    webhook.verify(body, Object.fromEntries(request.headers)); // The signature and the timestamp.
  } catch {
    return new Response(null, { status: 401 });
  }
  // A repeat changes nothing. If this fails, the answer is 500 and the message comes again.
  await db.query('insert into webhook_inbox (id, body, done) values ($1, $2, $3) on conflict do nothing', [
    request.headers.get('webhook-id'),
    body,
    request.headers.has('teslim-test'), // A test needs no work.
  ]);
  return new Response(null, { status: 200 });
}
`;

const NODE_WORKER = `import { setTimeout } from 'node:timers/promises';
import pg from 'pg';

const db = new pg.Pool({ connectionString: process.env.DATABASE_URL });
db.on('error', console.error);

for (; ; await setTimeout(1000)) {
  const { rows } = await db.query('select id, body from webhook_inbox where not done order by received_at');
  for (const { id, body } of rows) {
    try {
      console.log(id, JSON.parse(body)); // Your work goes here.
      await db.query('update webhook_inbox set done = true where id = $1', [id]);
    } catch (error) {
      console.error(id, error); // It stays for the next round.
    }
  }
}
`;

const PHP = `<?php
http_response_code(500); // Until the message is stored, so that any error brings it again.

$id = $_SERVER['HTTP_WEBHOOK_ID'] ?? '';
$timestamp = $_SERVER['HTTP_WEBHOOK_TIMESTAMP'] ?? '';
$body = file_get_contents('php://input'); // The signature is of the raw body.

$key = base64_decode(str_replace('whsec_', '', getenv('WEBHOOK_SECRET')));
$key or exit('WEBHOOK_SECRET is not set.');
$expected = 'v1,' . base64_encode(hash_hmac('sha256', "$id.$timestamp.$body", $key, true));
// During a rotation there is one signature for each secret.
$signatures = explode(' ', $_SERVER['HTTP_WEBHOOK_SIGNATURE'] ?? '');
$signed = array_filter($signatures, fn ($one) => hash_equals($expected, $one));
if (!$signed || abs(time() - (int) $timestamp) > 300) {
    http_response_code(401);
    exit;
}

$db = new PDO(getenv('DB_DSN'), getenv('DB_USERNAME'), getenv('DB_PASSWORD'));
try {
    $db->prepare('insert into webhook_inbox (id, body, done) values (?, ?, ?)')
        ->execute([$id, $body, (int) isset($_SERVER['HTTP_TESLIM_TEST'])]); // A test needs no work.
} catch (PDOException $error) {
    if (!str_starts_with($error->getCode(), '23')) throw $error; // 23…: it is a repeat.
}
http_response_code(200);
`;

const PHP_WORKER = String.raw`<?php
$db = new PDO(getenv('DB_DSN'), getenv('DB_USERNAME'), getenv('DB_PASSWORD'));
$rows = $db->query('select id, body from webhook_inbox where not done order by received_at');

foreach ($rows->fetchAll() as [$id, $body]) {
    try {
        $message = json_decode($body, true, flags: JSON_THROW_ON_ERROR | JSON_BIGINT_AS_STRING);
        echo $id, ' ', json_encode($message, JSON_UNESCAPED_UNICODE), "\n"; // Your work goes here.
        $db->prepare('update webhook_inbox set done = true where id = ?')->execute([$id]);
    } catch (Throwable $error) {
        error_log("$id $error"); // It stays for the next run.
    }
}
`;

const LARAVEL_CSRF = `// Inside ->withMiddleware(function (Middleware $middleware) { … }). Without it, the answer is 419.
// In Laravel 11 and 12, the method is validateCsrfTokens.
$middleware->preventRequestForgery(except: ['webhooks']);
`;

const LARAVEL_CONFIG = `// Inside the array.
'webhooks' => ['secret' => env('WEBHOOK_SECRET')],
`;

const LARAVEL_ROUTE = String.raw`<?php

use App\Jobs\HandleWebhook;
use Illuminate\Http\Request;
use Illuminate\Support\Facades\DB;
use Illuminate\Support\Facades\Route;

Route::post('/webhooks', function (Request $request) {
    $id = $request->header('webhook-id', '');
    $timestamp = $request->header('webhook-timestamp', '');
    $body = $request->getContent(); // Not all() or json(): the signature is of the raw body.

    $key = base64_decode(str_replace('whsec_', '', config('services.webhooks.secret') ?? ''));
    abort_unless($key, 500, 'WEBHOOK_SECRET is not set.');
    $expected = 'v1,' . base64_encode(hash_hmac('sha256', "$id.$timestamp.$body", $key, true));
    // During a rotation there is one signature for each secret.
    $signatures = explode(' ', $request->header('webhook-signature', ''));
    $signed = array_filter($signatures, fn ($one) => hash_equals($expected, $one));
    abort_if(!$signed || abs(time() - (int) $timestamp) > 300, 401);

    // A repeat changes nothing. If the job cannot be queued, the row goes too, and the message comes again.
    $row = ['id' => $id, 'body' => $body, 'done' => $request->hasHeader('teslim-test')];
    DB::transaction(function () use ($row) {
        if (DB::table('webhook_inbox')->insertOrIgnore($row) && !$row['done']) {
            HandleWebhook::dispatch($row['id']);
        }
    });
    return response('', 200);
});
`;

const LARAVEL_JOB = String.raw`<?php

namespace App\Jobs;

use Illuminate\Contracts\Queue\ShouldQueue;
use Illuminate\Foundation\Queue\Queueable;
use Illuminate\Support\Facades\DB;

class HandleWebhook implements ShouldQueue
{
    use Queueable;

    public $tries = 10;
    public $backoff = 60;

    public function __construct(public string $id) {}

    public function handle(): void
    {
        $body = DB::table('webhook_inbox')->where('id', $this->id)->soleValue('body');
        logger($this->id, [json_decode($body, true)]); // Your work goes here.
        DB::table('webhook_inbox')->where('id', $this->id)->update(['done' => true]);
    }
}
`;

const PYTHON = `import base64, hmac, os, sqlite3, time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = base64.b64decode(os.environ["WEBHOOK_SECRET"].removeprefix("whsec_"))

def is_genuine(headers, body: bytes) -> bool:
    id, timestamp = headers.get("webhook-id", ""), headers.get("webhook-timestamp", "")
    if not timestamp.isdecimal() or abs(time.time() - float(timestamp)) > 300:
        return False
    digest = hmac.digest(KEY, f"{id}.{timestamp}.".encode() + body, "sha256")
    # During a rotation there is one signature for each secret.
    signatures = headers.get("webhook-signature", "").encode().split()
    return any(hmac.compare_digest(b"v1," + base64.b64encode(digest), one) for one in signatures)

class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        length = int(self.headers.get("content-length", 0))
        body = self.rfile.read(length if 0 < length < 2**21 else 0)  # The raw bytes.
        if not is_genuine(self.headers, body):
            return self.send_error(401)
        # A repeat changes nothing. If this fails, no 200 goes out and the message comes again.
        with closing(sqlite3.connect("inbox.db")) as db, db:
            db.execute(
                "insert into webhook_inbox (id, body, done) values (?, ?, ?) on conflict do nothing",
                (self.headers["webhook-id"], body.decode(), "teslim-test" in self.headers),  # A test needs no work.
            )
        self.send_response(200)
        self.end_headers()

server = ThreadingHTTPServer(("127.0.0.1", int(os.environ.get("PORT", 4000))), Receiver)
print(server.server_address, flush=True)
server.serve_forever()
`;

const PYTHON_WORKER = `import json, logging, sqlite3, time

db = sqlite3.connect("inbox.db", isolation_level=None)
while True:
    for id, body in db.execute("select id, body from webhook_inbox where not done order by received_at").fetchall():
        try:
            print(id, json.loads(body), flush=True)  # Your work goes here.
            db.execute("update webhook_inbox set done = true where id = ?", (id,))
        except Exception:
            logging.exception(id)  # It stays for the next round.
    time.sleep(1)
`;

const inbox = { name: 'inbox.sql', code: INBOX };
const nodeWorker = { name: 'worker.mjs', code: NODE_WORKER };

export const RECIPES = {
  express: { label: 'Express', files: [{ name: 'receiver.mjs', code: EXPRESS }, nodeWorker, inbox] },
  next: { label: 'Next.js', files: [{ name: 'app/webhooks/route.js', code: NEXT }, nodeWorker, inbox] },
  php: {
    label: 'PHP',
    files: [{ name: 'public/webhooks.php', code: PHP }, { name: 'worker.php', code: PHP_WORKER }, inbox],
  },
  laravel: {
    label: 'Laravel',
    files: [
      { name: 'routes/web.php', code: LARAVEL_ROUTE },
      { name: 'bootstrap/app.php', code: LARAVEL_CSRF },
      { name: 'config/services.php', code: LARAVEL_CONFIG },
      { name: 'app/Jobs/HandleWebhook.php', code: LARAVEL_JOB },
      inbox,
    ],
  },
  python: {
    label: 'Python',
    files: [{ name: 'receiver.py', code: PYTHON }, { name: 'worker.py', code: PYTHON_WORKER }, inbox],
  },
} satisfies Record<string, { label: string; files: RecipeFile[] }>;

export type RecipeName = keyof typeof RECIPES;

/** A recipe or a sample under TESLIM_HEADER_PREFIX. PHP spells a header's name in capitals, with underscores. */
export function withPrefix(code: string, prefix: string): string {
  return code
    .replaceAll('teslim-', `${prefix.toLowerCase()}-`)
    .replaceAll('HTTP_TESLIM_', `HTTP_${prefix.toUpperCase().replaceAll('-', '_')}_`);
}
