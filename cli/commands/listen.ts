import { setTimeout as sleep } from 'node:timers/promises';
import { findServer } from '@/cli/find-server';
import type { ServerOptions } from '@/cli/options';
import { printable } from '@/cli/printable';
import { withTeardown } from '@/cli/teardown';
import type { Client } from '@/client/client';
import type { RawJson } from '@/client/raw-json';
import type { AnswerOf, QueryOf } from '@/client/routes';
import { systemClock } from '@/lib/base/clock';
import type { BodyFormat } from '@/lib/base/db/generated/enums';
import { CommandError, IteratorExpired } from '@/lib/base/errors';
import { newId } from '@/lib/base/ids';
import { parseKeepingPayloads } from '@/lib/engine/publish/extract-payload';
import { buildRequest } from '@/lib/engine/send/build-request';
import { createSender, type Exchange } from '@/lib/engine/send/sender';
import { checkSigningSecret, newSigningSecret } from '@/lib/engine/send/signing-secret';

export type ListenOptions = ServerOptions & {
  forward: string;
  secret?: string;
  format: BodyFormat;
  fromStart?: boolean;
};

const FEED = 'GET /app/{app_id}/feed';

type FeedMessage = Omit<AnswerOf<typeof FEED>['data'][number], 'payload'> & { payload: RawJson };
type FeedPage = Omit<AnswerOf<typeof FEED>, 'data'> & { data: FeedMessage[] };

const POLL_MS = 500;
// Long enough to step through a handler in a debugger.
const TIMEOUT_MS = 120_000;

async function readFeed(client: Client, app: string, query: QueryOf<typeof FEED>): Promise<FeedPage> {
  const text = await client.text(FEED, { params: { app_id: app }, query });
  return parseKeepingPayloads(text, ['data', '*', 'payload']) as FeedPage;
}

/** Outlasts a restart of the server, and goes on from where it was. */
async function* follow(client: Client, app: string, first: FeedPage, signal: AbortSignal): AsyncGenerator<FeedMessage> {
  let page = first;
  let lost = false;
  while (!signal.aborted) {
    yield* page.data.splice(0);
    if (page.done || lost) await sleep(POLL_MS);
    try {
      page = await readFeed(client, app, { iterator: page.iterator });
      lost = false;
    } catch (error) {
      if (error instanceof IteratorExpired) {
        console.error(
          error.missed > 0
            ? `Skipped messages that the retention has deleted: ${error.missed}.`
            : 'The database has gone back to an earlier state. Some messages may come again.',
        );
        page.iterator = error.iterator;
        continue;
      }
      if (!(error instanceof CommandError) || error.kind !== 'unavailable') throw error;
      if (!lost) console.error(`${error.message} Trying again.`);
      lost = true;
    }
  }
}

function describe(
  { id, eventType }: FeedMessage,
  { outcome, durationMs, errorDetail }: Exchange,
  json = false,
): string {
  const statusCode = outcome.kind === 'answered' ? outcome.status : null;
  if (json) return JSON.stringify({ id, eventType, statusCode, error: errorDetail, durationMs });
  return printable(
    `${new Date().toTimeString().slice(0, 8)} ${eventType} ${id}: ${statusCode ?? errorDetail} (${durationMs} ms)`,
  );
}

export async function listen(app: string, options: ListenOptions): Promise<void> {
  const client = findServer(options);
  const secret = options.secret === undefined ? newSigningSecret() : checkSigningSecret(options.secret);
  const endpoint = {
    format: options.format,
    secrets: { url: options.forward, secret, retiring: [], headers: {}, extraSignature: null },
  };
  const first = await readFeed(client, app, { start: options.fromStart ? 'oldest' : 'now' });
  const { headerPrefix } = await client('GET /me');
  console.error(`Forwarding ${app}'s messages${options.secret ? '' : `, signed with ${secret}`}`);

  await withTeardown(async ({ add, signal }) => {
    // The address guard protects a server from its users. Here the user chose the address, on their own machine.
    const sender = createSender({ clock: systemClock, allowNetworks: ['0.0.0.0/0', '::/0'] });
    add(() => sender.close());
    for await (const message of follow(client, app, first, signal)) {
      if (message.erased) {
        console.error(printable(`Skipped ${message.eventType} ${message.id}: its content was erased.`));
        continue;
      }
      const now = systemClock.now();
      const { id: messageId, eventType, payload, timestamp } = message;
      const sendable = {
        messageId,
        eventType,
        kind: 'message' as const,
        payload: payload.text,
        createdAt: Date.parse(timestamp),
      };
      const request = buildRequest(
        endpoint,
        { ...sendable, deliveryId: newId('dlv', now), attempt: 1 },
        now,
        headerPrefix,
      );
      try {
        console.log(describe(message, await sender.post(request, { timeoutMs: TIMEOUT_MS, signal }), options.json));
      } catch (error) {
        if (signal.aborted) return;
        throw error;
      }
    }
  });
}
