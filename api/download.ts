import type { HttpBindings } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import type { Context as Http } from 'hono';
import type { Logger } from 'pino';
import { pipeline, Readable } from 'node:stream';

/** What a handler gives to answer with a file, in place of its `response`. Nothing checks or masks the `text` for it. */
export class Download {
  constructor(
    readonly name: string,
    readonly type: string,
    readonly text: AsyncIterable<string>,
  ) {}

  /** Reads on only as the client does. A failure cuts the connection, so that half a file is not taken for a whole one. */
  send(http: Http, log: Logger): Response {
    const { outgoing } = http.env as HttpBindings;
    outgoing.writeHead(200, {
      'cache-control': 'no-store',
      'content-type': `${this.type}; charset=utf-8`,
      'content-disposition': `attachment; filename="${this.name}"`,
      'x-content-type-options': 'nosniff',
    });
    pipeline(Readable.from(this.text, { highWaterMark: 1 }), outgoing, (err) => {
      if (err && err.code !== 'ERR_STREAM_PREMATURE_CLOSE') log.error({ err }, 'A download failed');
    });
    return RESPONSE_ALREADY_SENT;
  }
}
