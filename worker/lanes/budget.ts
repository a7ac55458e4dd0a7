import { MAX_PAYLOAD_BYTES } from '@/lib/messages/limits';

const REQUESTS = 2048;
const BYTES = 64 * 1024 * 1024;

/** A count of requests and of their payloads' bytes. */
class Share {
  requests = 0;
  bytes = 0;

  /** Whether it is below `part` of the whole budget, with room for any payload. */
  isBelow(part: number): boolean {
    return this.requests < REQUESTS * part && this.bytes + MAX_PAYLOAD_BYTES <= BYTES * part;
  }

  add(sign: 1 | -1, bytes: number): void {
    this.requests += sign;
    this.bytes += sign * bytes;
  }
}

/**
 * What one process may have under way. A request counts until its outcome is committed, which bounds the recorder's queue.
 * Requests to doubtful endpoints, which last timed out or have never answered, get half at most while they are out.
 */
export class Budget {
  readonly all = new Share();
  readonly doubtful = new Share();

  get full(): boolean {
    return !this.all.isBelow(1);
  }

  get freeRequests(): number {
    return REQUESTS - this.all.requests;
  }

  /** A second request needs more slack than a first, so that a few endpoints that hang cannot keep a new one waiting. */
  allowsDoubtful({ first }: { first: boolean }): boolean {
    return this.doubtful.isBelow(first ? 1 / 2 : 1 / 4);
  }
}
