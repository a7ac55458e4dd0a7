import type { Socket } from 'node:net';

const [CR, LF, ZERO, ONE, TWO] = [0x0d, 0x0a, 0x30, 0x31, 0x32];
// In "HTTP/1.1 100", counted from 1.
const STATUS_COLUMN = 10;

/**
 * A client must pass over any 1xx answer (RFC 9110, 15.2). undici does, except that it closes the socket on a 100.
 * So a 100 is turned into a 102 on its way to the parser. Of a final answer, only the first ten bytes are looked at.
 */
export class InterimAnswers {
  private final = false;
  /** How many bytes of the current answer's head have passed. */
  private column = 0;
  private tens = 0;
  private atLineStart = false;

  /** Call it before each request. */
  expect(): void {
    this.final = this.atLineStart = false;
    this.column = 0;
  }

  /** undici takes all its bytes through `read`. */
  watch(socket: Socket): void {
    const read = socket.read.bind(socket);
    socket.read = (size) => {
      const chunk = read(size) as Buffer | null;
      if (chunk) this.rewrite(chunk);
      return chunk;
    };
  }

  private rewrite(chunk: Buffer): void {
    for (let index = 0; index < chunk.length && !this.final; index++) {
      const byte = chunk[index] ?? 0;
      if (byte === CR || (byte === LF && this.column === 0)) continue;
      this.column++;
      if (this.column === STATUS_COLUMN) this.final = byte !== ONE;
      else if (this.column === STATUS_COLUMN + 1) this.tens = byte;
      else if (this.column === STATUS_COLUMN + 2 && this.tens === ZERO && byte === ZERO) chunk[index] = TWO;
      if (byte === LF && this.atLineStart) this.column = 0;
      this.atLineStart = byte === LF;
    }
  }
}
