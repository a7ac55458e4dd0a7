export type RefusalKind =
  | 'invalid'
  | 'unauthenticated'
  | 'forbidden'
  | 'not-found'
  | 'conflict'
  | 'iterator-expired'
  | 'too-large'
  | 'rate-limited'
  | 'unavailable';

/** A request that Teslim will not carry out. The message is for whoever made it: it names the cause and holds no secret. */
export class Refusal extends Error {
  constructor(
    readonly kind: RefusalKind,
    message: string,
    /** Where in the input the cause lies, such as `['messages', 3, 'payload']`. */
    readonly path: (string | number)[] = [],
  ) {
    super(message);
  }
}

/** The retention has deleted messages that a feed's reader had not yet been given. */
export class IteratorExpired extends Refusal {
  constructor(
    readonly missed: number,
    /** Goes on with what is left. */
    readonly iterator: string,
  ) {
    super(
      'iterator-expired',
      `The retention has deleted messages past this iterator: ${missed}. Go on from the iterator in this answer.`,
    );
  }
}
