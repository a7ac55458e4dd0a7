import { STATUS_CODES } from 'node:http';
import type { z } from 'zod';
import type { Destination } from '@/lib/alerts/destination';
import type { Context } from '@/lib/context';
import { jsonPostHeaders } from '@/lib/engine/send/build-request';
import type { Exchange } from '@/lib/engine/send/sender';
import { CHANNEL_FAULTS, type ChannelFault } from '@/policy/alerts/pace';
import { parseRetryAfter } from '@/policy/retry-after';
import { shorten } from '@/policy/shorten';
import { SECOND_MS } from '@/policy/time';

/** What became of one text. `rejected` is about the text and `refused` about the channel; neither is tried again. */
export type Verdict = (
  | { result: 'sent' }
  | { result: 'failed'; error: string; askedWaitMs?: number | null }
  | { result: 'rejected' | 'refused'; error: string }
) & {
  movedTo?: Destination;
  /** Names an `error` that is in Teslim's words, not the service's. */
  cause?: ChannelFault;
};

export type Service<To extends Destination = Destination> = {
  /** Of a text once it is escaped, in UTF-16 units. */
  maxLength: number;
  /** Keeps a line from being read as markup. */
  escape?: (line: string) => string;
  send(ctx: Context, to: To, text: { subject: string; body: string }): Promise<Verdict>;
};

const TIMEOUT_MS = 10 * SECOND_MS;
// Telegram and Discord answer with the whole message that they saved.
const ANSWER_BYTES = 64 * 1024;

export function postJson(
  { sender, settings }: Pick<Context, 'sender' | 'settings'>,
  url: string,
  body: object,
  headers = {},
): Promise<Exchange> {
  const request = {
    url,
    headers: { ...jsonPostHeaders(settings.headerPrefix), ...headers },
    body: JSON.stringify(body),
  };
  return sender.post(request, { timeoutMs: TIMEOUT_MS, maxBodyBytes: ANSWER_BYTES });
}

/** Undefined for an answer in another shape, such as a proxy's error page. */
export function readAnswer<Answer>({ responseHead }: Exchange, schema: z.ZodType<Answer>): Answer | undefined {
  try {
    return schema.parse(JSON.parse(String(responseHead)));
  } catch {
    return undefined;
  }
}

export function statusLine(status: number): string {
  return `HTTP ${status} ${STATUS_CODES[status] ?? ''}`.trim();
}

type Reading = {
  /** The service's own words for its error. */
  said?: string;
  /** Only the service itself can say that the channel is gone: a bare status may be a proxy's or a firewall's. */
  channelIsGone: boolean;
  /** Likewise, that it will never take this text. */
  textIsInvalid: boolean;
  waitSeconds?: number;
};

export function verdictOf({ outcome, errorDetail, at }: Exchange, reading: Reading): Verdict {
  const { said, waitSeconds } = reading;
  if (outcome.kind === 'unreachable') {
    const cause = CHANNEL_FAULTS.find((fault) => fault === outcome.cause);
    return { result: 'failed', error: errorDetail ?? outcome.cause, cause };
  }
  const { status } = outcome;
  if (status < 300) return { result: 'sent' };
  const error = said ? `HTTP ${status}: ${shorten(said, 200)}` : statusLine(status);
  if (status < 500 && reading.channelIsGone) return { result: 'refused', error };
  if (status === 413 || (status === 400 && reading.textIsInvalid)) return { result: 'rejected', error };
  const askedWaitMs = waitSeconds ? waitSeconds * SECOND_MS : parseRetryAfter(outcome.retryAfter ?? '', at);
  return { result: 'failed', error, askedWaitMs };
}
