import type { IncomingMessage, ServerResponse } from 'node:http';
import { type Listening, listenOn } from '@/cli/http-server';
import { ownHeadersOf, prefixIn } from '@/policy/own-headers';
import { HOUR_MS, type Instant } from '@/policy/time';
import { ok } from './answers';
import type { Answer, Story } from './story';

/** The receivers' sense of time: moved while the history is made, and real afterwards. */
export type Timing = { now(): Instant; wait(ms: number): Promise<void> };

export function receiverPath(story: Story, endpointUid: string): string {
  return `/${story.uid}/${endpointUid}`;
}

/** One server plays every receiver. Any other path, such as /ok, is a healthy one, to mend an endpoint with. */
export async function startReceivers(
  stories: Story[],
  port: number,
  bornAt: Instant,
  timing: Timing,
): Promise<Listening> {
  const byPath = new Map(
    stories.flatMap((story) => story.endpoints.map((each) => [receiverPath(story, each.uid), each])),
  );

  function answerTo({ url = '', headers }: IncomingMessage): Answer {
    const occasion = {
      hoursAgo: (bornAt - timing.now()) / HOUR_MS,
      eventType: String(headers[ownHeadersOf(prefixIn(headers)).eventType]),
    };
    return byPath.get(url)?.answer(occasion) ?? ok(25);
  }

  async function respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { status, afterMs, headers, body } = answerTo(request.resume());
    await timing.wait(afterMs);
    if (status === null) request.socket.destroy();
    else response.writeHead(status, headers).end(body);
  }

  const host = '127.0.0.1';
  const listening = await listenOn({ host, port }).catch(() => listenOn({ host, port: 0 }));
  listening.server.on('request', (request, response) => void respond(request, response));
  return listening;
}
