import type { Socket } from 'node:net';

// 101 would change the protocol, and is left for undici to refuse.
const INTERIM = /^[\r\n]*HTTP\/1\.\d 1(?!01)\d\d/;
const MAY_BECOME_INTERIM = /^[\r\n]{0,4}(H(T(T(P(\/(1(\.(\d( (1\d?)?)?)?)?)?)?)?)?)?)?$/;
const STATUS_BYTES = 17;
const PLAIN_INTERIM = Buffer.from('HTTP/1.1 102 Processing\r\n\r\n');
const NOTHING = Buffer.alloc(0);

/**
 * A client must pass over any 1xx answer (RFC 9110, 15.2). undici does, except that it closes the socket on a 100, and
 * takes nothing after one that is HTTP/1.0 or says `connection: close`. So each becomes a plain 102 on its way to the
 * parser. Of a final answer, only the first bytes are looked at.
 */
export class InterimAnswers {
  private at: 'status' | 'interim-head' | 'final' = 'status';
  /** Bytes whose meaning depends on the next ones. */
  private held: Buffer = NOTHING;

  /** Call it before each request. */
  expect(): void {
    this.at = 'status';
    this.held = NOTHING;
  }

  /** undici takes all its bytes through `read`. */
  watch(socket: Socket): void {
    const read = socket.read.bind(socket) as (size?: number) => Buffer | null;
    socket.read = (size) => {
      for (let chunk; (chunk = read(size));) {
        const passed = this.at === 'final' ? chunk : this.rewrite(chunk);
        if (passed.length > 0) return passed;
      }
      return null;
    };
  }

  private rewrite(chunk: Buffer): Buffer {
    let rest = this.held.length > 0 ? Buffer.concat([this.held, chunk]) : chunk;
    const passed: Buffer[] = [];
    for (;;) {
      if (this.at === 'interim-head') {
        const end = endOfHead(rest);
        if (end < 0) return this.hold(rest.subarray(-2), passed);
        rest = rest.subarray(end);
        this.at = 'status';
      }
      const start = rest.toString('latin1', 0, STATUS_BYTES);
      if (MAY_BECOME_INTERIM.test(start)) return this.hold(rest, passed);
      const status = INTERIM.exec(start)?.[0];
      if (!status) break;
      passed.push(PLAIN_INTERIM);
      rest = rest.subarray(status.length);
      this.at = 'interim-head';
    }
    this.at = 'final';
    return passed.length > 0 ? Buffer.concat([...passed, rest]) : rest;
  }

  private hold(bytes: Buffer, passed: Buffer[]): Buffer {
    this.held = bytes;
    return Buffer.concat(passed);
  }
}

const [CR, LF] = [0x0d, 0x0a];

/** The place after the first empty line, or -1. */
function endOfHead(bytes: Buffer): number {
  for (let at = bytes.indexOf(LF); at >= 0; at = bytes.indexOf(LF, at + 1)) {
    const next = at + (bytes[at + 1] === CR ? 2 : 1);
    if (bytes[next] === LF) return next + 1;
  }
  return -1;
}
